#include "finder.hpp"

#include <algorithm>
#include <tuple>

#include "linkclash/base/path.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {

using source::DirectoryEntry;
using source::FileKind;

Finder::Finder(const environment::Environment& environment, const Platform& platform)
    : environment_(environment),
      tree_(*environment.tree),
      python_(*environment.python),
      is_macos_(platform.loader == LoaderKind::dyld) {}

const std::vector<DirectoryEntry>& Finder::list(std::string_view folder) const {
  std::unique_lock lock(mutex_);
  const auto& listing = listings_[std::string(folder)];
  lock.unlock();
  return listing.get([&]() -> std::vector<DirectoryEntry> {
    try {
      return tree_.list(folder);
    } catch (const Error&) {
      return {};  // As in Python, an unreadable folder holds no modules. `gaps` reports it.
    }
  });
}

void Finder::note_if_empty(const std::string& folder) const {
  if (!list(folder).empty()) return;
  const std::scoped_lock lock(mutex_);
  empty_folders_.insert(folder);
}

std::vector<environment::Gap> Finder::gaps() const {
  using environment::Gap;
  const std::scoped_lock lock(mutex_);
  std::vector<Gap> gaps;
  for (const std::string& folder : empty_folders_) {
    // The environment has reported what is on the module path from the start.
    const auto holds = [&](const std::string& root) { return is_within(folder, root); };
    if (std::ranges::any_of(python_.site_folders, holds) && !tree_.is_file(folder)) continue;
    if (has(python_.module_path, folder) || environment_.excludes(folder)) continue;
    try {
      std::ignore = tree_.list(folder);
      if (!tree_.is_file(folder) || tree_.head(folder, 2) != "PK") continue;
      gaps.push_back({.path = folder,
                      .reason = "is a zip file that code puts on the module path, and its modules are not followed",
                      .fix = "Put it there from the start, with --env PYTHONPATH."});
    } catch (const Error& error) {
      gaps.push_back({Gap::Kind::skipped, folder, concat("cannot be read: ", error.what())});
    }
  }
  return gaps;
}

FileKind Finder::kind_in(std::string_view folder, std::string_view name) const {
  const auto& entries = list(folder);
  const auto found =
      std::lower_bound(entries.begin(), entries.end(), name,
                       [](const DirectoryEntry& entry, std::string_view key) { return entry.name < key; });
  if (found == entries.end() || found->name != name) return FileKind::missing;
  return found->kind == FileKind::symlink ? tree_.status(join_path(folder, name)).kind : found->kind;
}

Location Finder::locate_file(std::string_view folder, std::string_view stem) const {
  const auto& entries = list(folder);
  std::string name = concat(stem, '.');
  // Most look-ups find nothing, and one search tells so for every suffix.
  const auto first =
      std::lower_bound(entries.begin(), entries.end(), name,
                       [](const DirectoryEntry& entry, const std::string& key) { return entry.name < key; });
  if (first == entries.end() || !first->name.starts_with(name)) return {};
  const auto holds = [&](std::string_view suffix) {
    name.replace(stem.size(), std::string::npos, suffix);
    return kind_in(folder, name) == FileKind::file;
  };
  if (std::any_of(python_.extension_suffixes.begin(), python_.extension_suffixes.end(), holds)) {
    return {Module::Kind::extension, join_path(folder, name)};
  }
  if (holds(".py") || holds(".pyc")) return {Module::Kind::source, join_path(folder, name)};
  return {};
}

Location Finder::locate(std::span<const std::string> folders, std::string_view name) const {
  std::vector<std::string> portions;
  for (const std::string& folder : folders) {
    if (kind_in(folder, name) == FileKind::directory) {
      portions.push_back(join_path(folder, name));
      if (Location package = locate_file(portions.back(), "__init__"); package.exists()) {
        package.folders = {portions.back()};
        return package;
      }
    }
    if (Location module = locate_file(folder, name); module.exists()) return module;
  }
  if (portions.empty()) {
    for (const std::string& folder : folders) note_if_empty(folder);
    return {};
  }
  return {Module::Kind::namespace_package, portions.front(), portions};
}

Location Finder::locate_editable(std::string_view name) const {
  const auto& editable = python_.editable_modules;
  if (const auto found = editable.find(std::string(name)); found != editable.end()) {
    const std::string& target = found->second.path;
    const std::string_view file = base_name(target);
    const std::string folder(dir_name(target));
    if (tree_.is_directory(target)) return locate({&folder, 1}, file);
    Location location{file.ends_with(".so") || file.ends_with(".pyd") ? Module::Kind::extension : Module::Kind::source,
                      target};
    if (top_name(file) == "__init__") location.folders = {folder};
    return location;
  }
  // A hook may name only the inner packages of a namespace.
  const std::string prefix = concat(name, '.');
  const auto inner = editable.lower_bound(prefix);
  if (inner == editable.end() || !inner->first.starts_with(prefix)) return {};
  const std::string folder(dir_name(inner->second.path));
  return {Module::Kind::namespace_package, folder, {folder}};
}

bool Finder::is_hooked_first(std::string_view name) const {
  const auto found = python_.editable_modules.find(std::string(name));
  return found != python_.editable_modules.end() && found->second.comes_first;
}

Location Finder::locate_top(std::span<const std::string> path, std::string_view name) const {
  // A standard library that the target does not hold would come before its site folders.
  if (python_.stdlib.empty() && is_built_in(name)) return {};
  Location location = locate(path, name);
  if (location.exists() && location.kind != Module::Kind::namespace_package && !is_hooked_first(name)) return location;
  Location editable = locate_editable(name);
  if (!editable.exists()) return location;
  // Build back ends install the compiled files under the package's name, and point the hook at its source.
  if (editable.folders.empty()) return editable;
  for (const std::string& root : path) {
    if (kind_in(root, name) == FileKind::directory) add_once(editable.folders, join_path(root, name));
  }
  return editable;
}

Location Finder::locate_child(std::span<const std::string> folders, std::string_view name) const {
  if (is_hooked_first(name)) return locate_editable(name);
  Location location = locate(folders, leaf_name(name));
  return location.exists() || python_.editable_modules.empty() ? location : locate_editable(name);
}

const Location& Finder::locate(std::string_view name) const {
  static const Location nowhere;
  if (name.size() > longest_module_name) return nowhere;
  std::unique_lock lock(mutex_);
  const auto& location = locations_[std::string(name)];
  lock.unlock();
  return location.get([&] {
    const std::string_view parent = parent_name(name);
    return parent.empty() ? locate_top(python_.module_path, name) : locate_child(locate(parent).folders, name);
  });
}

std::string_view Finder::module_stem(std::string_view file_name) const {
  const std::string_view stem = top_name(file_name);
  const std::string_view suffix = file_name.substr(stem.size());
  return (suffix == ".py" || has(python_.extension_suffixes, suffix)) && is_identifier(stem) ? stem : "";
}

bool Finder::may_be_top_level(std::string_view name) const {
  const auto list_all = [this] {
    std::unordered_set<std::string_view> names;
    for (const std::string& folder : python_.module_path) {
      for (const source::DirectoryEntry& entry : list(folder)) names.insert(top_name(entry.name));
    }
    return names;
  };
  return top_level_.get(list_all).contains(name);
}

std::string Finder::module_name(std::string_view path) const {
  const std::string_view stem = module_stem(base_name(path));
  if (stem.empty()) return {};
  // The deepest root wins: site-packages may lie inside the standard library's folder.
  std::string_view root;
  std::string name;
  for (const std::string& folder : python_.module_path) {
    if (folder.size() > root.size() && is_within(path, folder)) root = folder;
  }
  for (const auto& [module, editable] : python_.editable_modules) {
    const std::string& target = editable.path;
    if (target == path) return module;
    if (target.size() <= root.size() || !is_within(path, target)) continue;
    root = target;
    name = module;
  }
  if (root.empty()) return {};
  std::vector<std::string_view> parts = split(relative_to(path, root), '/');
  parts.back() = stem;
  if (stem == "__init__") parts.pop_back();
  for (const std::string_view part : parts) {
    if (!is_identifier(part)) return {};
    name.append(name.empty() ? "" : ".").append(part);
  }
  return name;
}

bool Finder::is_built_in(std::string_view name) const {
  if (name == "_scproxy") return is_macos_;
  // setuptools brings it back with an import hook.
  if (name == "distutils" && python_.minor >= 12) return locate(python_.site_folders, "_distutils_hack").exists();
  return is_standard_module(name, python_.minor, !python_.stdlib.empty());
}

bool Finder::in_stdlib(std::string_view path) const {
  return is_within(path, python_.stdlib) && !contains(relative_to(path, python_.stdlib), "-packages/");
}

bool Finder::is_installed(std::string_view path) const {
  return is_within(path, python_.stdlib) ||
         std::any_of(python_.site_folders.begin(), python_.site_folders.end(),
                     [&](const std::string& folder) { return is_within(path, folder); });
}

std::string_view parent_name(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string absolute_name(std::string_view name, std::string_view package) {
  if (!name.starts_with('.')) return std::string(name);
  for (name.remove_prefix(1); name.starts_with('.'); name.remove_prefix(1)) package = parent_name(package);
  return name.empty() || package.empty() ? std::string(package) : concat(package, '.', name);
}

}  // namespace linkclash::python
