#include "linkclash/buildtree/build_tree.hpp"

#include <set>

#include "linkclash/base/limits.hpp"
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

void survey_folder(const std::string& folder, const Directory& outer, std::uint64_t depth, Survey& survey) {
  std::vector<source::DirectoryEntry> entries;
  try {
    entries = outer.tree().list(folder);
  } catch (const Error&) {
    return;  // The search for binaries has reported it.
  }
  if (is_installed_environment(entries)) return;
  const Directory top = as_build_folder(outer.tree(), folder, entries).value_or(outer);
  for (const source::DirectoryEntry& entry : entries) {
    const std::string path = join_path(folder, entry.name);
    if (entry.kind == source::FileKind::directory) {
      if (!is_skipped(entry.name) && depth < limits().depth) survey_folder(path, top, depth + 1, survey);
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
  if (!known.macros) known.macros = std::move(more.macros);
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
  std::map<std::string, Target> targets;
  for (std::size_t index = 0; index < files.size(); ++index) {
    Records& records = results[index];
    if (!records.faults.empty()) {
      build.problems.push_back({tree.display(files[index].path), in_words(records.faults, 2)});
    }
    for (Target& target : records.targets) {
      if (tree.is_file(target.output)) targets.try_emplace(std::string(target.output), std::move(target));
    }
    for (auto& [object, compilation] : records.compilations) merge(build.compilations[object], std::move(compilation));
  }
  for (auto& [output, target] : targets) build.targets.push_back(std::move(target));
}

/// The archives that some link line names. Inputs that are gone are reported once for each target.
std::set<std::string> linked_archives(const source::Tree& tree, BuildTree& build) {
  std::set<std::string> archives;
  for (const Target& target : build.targets) {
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
      build.members[archive] = std::move(members[index]);
    } else {
      build.problems.push_back({tree.display(archive), faults[index], linked.contains(archive)});
    }
  }
}

}  // namespace

const Target* BuildTree::target_of(std::string_view real_path) const {
  const auto found = std::ranges::lower_bound(targets, real_path, std::less<>(), &Target::output);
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
  survey_folder(root, enclosing_build(tree, root), 0, survey);
  read_records(survey.records, tree, build);
  const std::set<std::string> linked = linked_archives(tree, build);
  survey.archives.insert(linked.begin(), linked.end());
  build.archives.assign(survey.archives.begin(), survey.archives.end());
  read_archives(tree, linked, build);
  return build;
}

}  // namespace linkclash::buildtree
