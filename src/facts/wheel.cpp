#include "linkclash/facts/wheel.hpp"

#include <map>

#include "linkclash/base/path.hpp"
#include "linkclash/binary/python_module.hpp"
#include "linkclash/facts/platforms.hpp"

namespace linkclash::facts {
namespace {

using environment::Tag;
using loader::File;

std::vector<Tag> oldest_promises(const std::vector<std::string>& tags) {
  std::vector<Tag> promises;
  const auto add = [&](Tag tag, Arch arch) {
    tag.platform.arch = arch;
    // macOS came to arm64 with version 11, whatever a universal2 tag says.
    if (tag.platform.loader == LoaderKind::dyld && arch == Arch::aarch64 && tag.platform.version.starts_with("10.")) {
      tag.platform.version = "11.0";
    }
    const auto known = std::ranges::find_if(promises, [&](const Tag& other) {
      return other.platform.loader == tag.platform.loader && other.platform.arch == arch;
    });
    if (known == promises.end()) {
      promises.push_back(std::move(tag));
    } else if (compare_versions(tag.platform.version, known->platform.version) < 0) {
      *known = std::move(tag);
    }
  };
  for (const std::string& text : tags) {
    const std::optional<Tag> tag = environment::parse_tag(text);
    if (!tag) continue;
    if (tag->platform_name.ends_with("_universal2")) {
      add(*tag, Arch::aarch64);
      add(*tag, Arch::x86_64);
    } else if (tag->platform_name.ends_with("_intel") || tag->platform_name.ends_with("_universal")) {
      add(*tag, Arch::x86_64);  // No Python of today runs on their other architectures.
    } else {
      add(*tag, tag->platform.arch);
    }
  }
  return promises;
}

/// The file that a call opened, or tried to.
const File* opened_by(const process::Opening& opening, const process::Process& process, const Context& context) {
  if (opening.result.root != loader::none) return &process.file(opening.result.root);
  return opening.request.starts_with('/') ? context.catalog.at(opening.request) : nullptr;
}

bool is_command(const File& file) {
  return file.object->header().kind == binary::ObjectKind::executable && base_name(dir_name(file.path)) == "bin";
}

}  // namespace

Wheel::Wheel(const Context& context, const environment::Package& package, std::vector<const File*> files,
             std::vector<const process::Entry*> entries)
    : context_(context),
      package_(&package),
      files_(std::move(files)),
      entries_(std::move(entries)),
      promises_(oldest_promises(package.tags)) {}

const Tag* Wheel::promise_for(const File& file) const {
  const binary::Header& header = file.object->header();
  const auto found = std::ranges::find_if(promises_, [&](const Tag& tag) {
    return runs_on(header, tag.platform_name == "any" ? context_.catalog.platform() : tag.platform);
  });
  return found != promises_.end() ? &*found : nullptr;
}

bool Wheel::is_portable() const {
  return std::ranges::any_of(promises_, [](const Tag& tag) { return tag.platform.loader != LoaderKind::unknown; });
}

std::vector<WheelNeed> Wheel::needs() const {
  std::map<std::pair<std::string_view, std::size_t>, WheelNeed> needs;
  const auto is_own = [&](const File* file) { return file != nullptr && file->package == package_; };
  const auto record = [&](const loader::LinkMap& map) {
    for (loader::Index at = 0; at < map.size(); ++at) {
      const File* file = map[at].file;
      if (!is_own(file) || promise_for(*file) == nullptr) continue;
      for (std::size_t index = 0; index < map[at].needs.size(); ++index) {
        const File* found = map[at].needs[index].file;
        WheelNeed& known = needs[{file->path, index}];
        if (known.from == nullptr) known = {file, &file->object->header().needs[index]};
        if (is_own(found) || known.found == nullptr) known.found = found;
      }
    }
  };
  // A bundled library may rely on its user's RPATH, or on a library that the package's Python code opened first.
  for (const File* file : files_) {
    if (promise_for(*file) != nullptr) record(loader::load_alone(context_.catalog, *file));
  }
  for (const process::Entry* entry : entries_) record(context_.simulator.alone(*entry).map());
  std::vector<WheelNeed> result;
  for (const auto& [place, need] : needs) result.push_back(need);
  return result;
}

bool Wheel::is_broken_without(const std::vector<const File*>& files) const {
  if (!uses_) uses_ = find_uses();
  const auto is_hit = [&](const Files& use) {
    return std::ranges::any_of(files, [&](const File* file) { return use.contains(file); });
  };
  return std::ranges::any_of(uses_->required, is_hit) ||
         (!uses_->alternatives.empty() && std::ranges::all_of(uses_->alternatives, is_hit));
}

/// Only a line of Python shows that the package needs a file: an entry may be a back end that nothing imports.
void Wheel::find_opened(Files& unguarded, Files& guarded) const {
  for (const process::Entry* entry : entries_) {
    if (entry->kind != process::Entry::Kind::module) continue;
    const process::Process& process = context_.simulator.alone(*entry);
    for (const auto& opening : process.openings()) {
      const File* opened = opened_by(*opening, process, context_);
      if (opened == nullptr || opened->package != package_ || opening->where.file.empty() || opening->on_use) continue;
      (opening->guarded ? guarded : unguarded).insert(opened);
    }
  }
}

Wheel::Uses Wheel::find_uses() const {
  Files required;
  Files guarded;
  find_opened(required, guarded);
  // With no such line, the wheel is there for its extension modules, or else for some of its other files.
  if (required.empty()) {
    std::map<std::string, std::vector<const File*>> builds;
    for (const File* file : files_) {
      if (!is_extension_module(*file) || guarded.contains(file)) continue;
      builds[join_path(dir_name(file->path), stable_file_name(file->path))].push_back(file);
    }
    for (const auto& [module, files] : builds) {
      if (files.size() == 1) required.insert(files.front());
    }
  }
  const auto with_needs = [&](const File* root) {
    Files files = {root};
    const loader::LinkMap map = loader::load_alone(context_.catalog, *root);
    for (loader::Index at = 0; at < map.size(); ++at) files.insert(map[at].file);
    return files;
  };
  Uses uses;
  Files needed;
  for (const File* file : files_) {
    if (required.contains(file) || is_command(*file)) uses.required.push_back(with_needs(file));
    if (!required.empty() || !guarded.empty()) continue;
    uses.alternatives.push_back(with_needs(file));
    for (const File* other : uses.alternatives.back()) {
      if (other != file) needed.insert(other);
    }
  }
  // A library that the wheel's other files need is no way in of its own.
  std::erase_if(uses.alternatives, [&](const Files& use) { return std::ranges::includes(needed, use); });
  return uses;
}

const std::vector<Wheel>& wheels_of(const Context& context) {
  return context.memo.once([&] {
    std::map<const environment::Package*, std::vector<const File*>> files;
    std::map<const environment::Package*, std::vector<const process::Entry*>> entries;
    for (const File* file : context.catalog.files()) files[file->package].push_back(file);
    for (const process::Entry* entry : context.simulator.entries()) entries[entry->package].push_back(entry);
    std::vector<Wheel> wheels;
    for (const environment::Package& package : context.environment.packages) {
      if (package.archive.empty() || package.tags.empty() || !files.contains(&package)) continue;
      wheels.emplace_back(context, package, std::move(files[&package]), std::move(entries[&package]));
    }
    return wheels;
  });
}

bool is_extension_module(const File& file) {
  const std::string_view name = base_name(file.path);
  return binary::defines_module(*file.object, name.substr(0, name.find('.')));
}

bool is_python_library(std::string_view name) {
  static const std::vector<std::string> patterns = {"libpython2*", "libpython3*", "libpypy*-c.*", "libpypy*-c-*"};
  return matches_any(patterns, base_name(name)) || matches_pattern("*Python*.framework/*Python*", name);
}

bool is_named_after(std::string_view library, std::string_view distribution) {
  const auto words = [](std::string_view name) {
    std::vector<std::string> found;
    const std::string normal = normal_package_name(name);
    for (std::string_view word : split(normal, '-')) {
      if (word.starts_with("lib")) word.remove_prefix(3);
      word = word.substr(0, word.find_last_not_of("0123456789") + 1);
      constexpr std::size_t shortest = 3;  // Any shorter would be in many names by chance.
      if (word.size() >= shortest) found.emplace_back(word);
    }
    return found;
  };
  const std::vector<std::string> own = words(distribution);
  return std::ranges::any_of(words(stable_file_name(library)), [&](const std::string& word) {
    return std::ranges::any_of(own,
                               [&](const std::string& each) { return contains(word, each) || contains(each, word); });
  });
}

}  // namespace linkclash::facts
