#include "linkclash/buildtree/build_tree.hpp"

#include <set>

#include "command.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "members.hpp"
#include "records.hpp"

namespace linkclash::buildtree {
namespace {

struct RecordFile {
  std::string path;
  RecordReader read;
  Directory top;
};

struct Survey {
  std::vector<RecordFile> records;
  std::set<std::string> archives;
  std::vector<Problem> problems;
};

/// The folders where a build system tries out the compiler, and those that no build writes to.
bool is_skipped(std::string_view name) {
  return name == "CMakeTmp" || name == "CMakeScratch" || name == "meson-private" || name == ".git";
}

bool is_installed_environment(const std::vector<source::DirectoryEntry>& entries) {
  return std::ranges::any_of(entries, [](const source::DirectoryEntry& entry) {
    return entry.name == "conda-meta" || entry.name == "pyvenv.cfg";
  });
}

void survey_folder(const environment::Environment& environment, const std::string& folder, const Directory& outer,
                   std::uint64_t depth, Survey& survey) {
  std::vector<source::DirectoryEntry> entries;
  try {
    if (depth > limits().depth)
      fail("folders are nested over ", limits().depth, " deep (--max-depth raises the limit)");
    entries = outer.tree().list(folder);
  } catch (const Error& error) {
    if (!environment.excludes(folder)) survey.problems.push_back({outer.tree().display(folder), error.what()});
    return;
  }
  if (is_installed_environment(entries)) return;
  const Directory top = as_build_folder(outer.tree(), folder, entries).value_or(outer);
  for (const source::DirectoryEntry& entry : entries) {
    const std::string path = join_path(folder, entry.name);
    if (environment::is_apple_double(entry.name)) continue;
    if (entry.kind == source::FileKind::directory) {
      if (!is_skipped(entry.name)) survey_folder(environment, path, top, depth + 1, survey);
    } else if (entry.kind == source::FileKind::file) {
      if (entry.name.ends_with(".a")) survey.archives.insert(path);
      if (const RecordReader read = reader_for(path)) survey.records.push_back({path, read, top});
    }
  }
}

/// The build folder that holds `root`, which may be only a part of it.
Directory enclosing_build(const source::Tree& tree, const std::string& root) {
  for (std::string folder(dir_name(root)); folder.size() > 1; folder = std::string(dir_name(folder))) {
    if (!tree.is_file(join_path(folder, "CMakeCache.txt"))) continue;
    return *as_build_folder(tree, folder, {{"CMakeCache.txt"}});
  }
  return {tree, root, root};
}

void merge(Compilation& known, Compilation more) {
  if (known.source.empty()) known.source = std::move(more.source);
  if (!known.options) known.options = std::move(more.options);
  if (known.headers.empty()) {
    known.headers = std::move(more.headers);
    known.directory = std::move(more.directory);
  }
}

void read_records(const std::vector<RecordFile>& files, const source::Tree& tree, BuildTree& build) {
  std::vector<Records> results(files.size());
  parallel_for(files.size(), [&](std::size_t index) {
    try {
      files[index].read(files[index].path, files[index].top, results[index]);
    } catch (const Error& error) {
      results[index].faults.emplace_back(error.what());
    }
  });
  std::map<std::string, Product> targets;
  for (std::size_t index = 0; index < files.size(); ++index) {
    Records& records = results[index];
    if (!records.faults.empty()) {
      build.problems.push_back({tree.display(files[index].path), in_words(records.faults, 2)});
    }
    for (Product& target : records.targets) {
      if (tree.is_file(target.output)) targets.try_emplace(std::string(target.output), std::move(target));
    }
    for (auto& [object, compilation] : records.compilations) merge(build.compilations[object], std::move(compilation));
  }
  for (auto& [output, target] : targets) build.targets.push_back(std::move(target));
}

/// The archives that some link line names. Inputs that are gone are reported once for each target.
std::set<std::string> linked_archives(const source::Tree& tree, BuildTree& build) {
  std::set<std::string> archives;
  for (const Product& target : build.targets) {
    if (target.is_archive) continue;
    std::vector<std::string> gone;
    std::set<std::string_view> named;
    for (const Input& input : target.inputs) {
      if (input.kind == Input::Kind::shared) continue;
      if (!tree.is_file(input.path)) {
        if (named.insert(base_name(input.path)).second) gone.emplace_back(base_name(input.path));
      } else if (input.kind == Input::Kind::archive) {
        archives.insert(input.path);
      }
    }
    if (gone.empty()) continue;
    build.problems.push_back(
        {tree.display(target.output), concat("it was linked from files that are gone: ", in_words(gone)), false});
  }
  return archives;
}

/// Why the symbols of an archive are not all known; empty when they are.
std::string_view opaque_part(const source::Tree& tree, const std::string& archive, std::span<const Member> members) {
  if (members.empty() && recognise(tree.head(archive, magic_size)) == Magic::fat) return "is a universal archive";
  const bool has_bytecode = std::ranges::any_of(
      members, [](const Member& member) { return is_object_name(member.name) && !has_symbols(member.object.get()); });
  return has_bytecode ? "holds objects that were compiled for link-time optimisation" : "";
}

void read_archives(const source::Tree& tree, const std::set<std::string>& linked, BuildTree& build) {
  std::vector<std::vector<Member>> members(build.archives.size());
  std::vector<std::string> faults(build.archives.size());
  parallel_for(build.archives.size(), [&](std::size_t index) {
    try {
      members[index] = read_members(tree, build.archives[index], build.target_of(build.archives[index]));
    } catch (const Error& error) {
      faults[index] = error.what();
    }
  });
  for (std::size_t index = 0; index < build.archives.size(); ++index) {
    const std::string& archive = build.archives[index];
    if (faults[index].empty()) {
      const std::string_view opaque = linked.contains(archive) ? opaque_part(tree, archive, members[index]) : "";
      if (!opaque.empty()) {
        build.gaps.push_back({.path = archive,
                              .reason = concat(opaque, ", so what the linker took from it is not known"),
                              .fix = "Audit a build for one architecture, without -flto or with -ffat-lto-objects."});
      }
      build.members[archive] = std::move(members[index]);
    } else {
      build.problems.push_back({tree.display(archive), faults[index], linked.contains(archive)});
    }
  }
}

}  // namespace

const Product* BuildTree::target_of(std::string_view real_path) const {
  const auto found = std::ranges::lower_bound(targets, real_path, std::less<>(), &Product::output);
  return found != targets.end() && found->output == real_path ? &*found : nullptr;
}

const Compilation* BuildTree::compilation_of(std::string_view real_path) const {
  const auto found = compilations.find(real_path);
  return found != compilations.end() ? &found->second : nullptr;
}

std::span<const Member> BuildTree::members_of(std::string_view archive) const {
  const auto found = members.find(archive);
  return found != members.end() ? found->second : std::span<const Member>();
}

BuildTree read_build_tree(const environment::Environment& environment) {
  BuildTree build;
  // The root of an image is a whole system, and no build folder.
  if (environment.kind != environment::Kind::programs || environment.root.size() <= 1) return build;
  const source::Tree& tree = *environment.tree;
  const std::string root = tree.real_path(environment.root).value_or(environment.root);

  Survey survey;
  survey_folder(environment, root, enclosing_build(tree, root), 0, survey);
  build.problems = std::move(survey.problems);
  read_records(survey.records, tree, build);
  const std::set<std::string> linked = linked_archives(tree, build);
  survey.archives.insert(linked.begin(), linked.end());
  build.archives.assign(survey.archives.begin(), survey.archives.end());
  read_archives(tree, linked, build);
  return build;
}

}  // namespace linkclash::buildtree
