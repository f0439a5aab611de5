#include "assemble.hpp"

#include <map>
#include <set>

#include "enclosing.hpp"
#include "files.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "module_path.hpp"
#include "omissions.hpp"
#include "windows_python.hpp"

namespace linkclash::environment {
namespace {

/// A relative pattern may also start at the working directory, as a shell completes it.
std::vector<std::string> exclude_patterns(const Options& options) {
  std::vector<std::string> patterns;
  for (const std::string& pattern : options.exclude) {
    patterns.push_back(normal_path(pattern));
    if (contains(patterns.back(), "/") && !pattern.starts_with('*')) {
      add_once(patterns, normal_path(absolute_path(pattern)));
    }
  }
  return patterns;
}

Installed describe_checkout(const source::Tree& tree, const std::string& folder) {
  const std::string root = project_root(tree, folder);
  Installed checkout{checkout_package(tree, root), "", {root}};
  const std::string build = real_folder(tree, join_path(dir_name(folder), "build"));
  if (root == folder && !build.empty()) checkout.folders.push_back(build);
  return checkout;
}

void add_checkouts(const Outline& outline, Inventory& inventory) {
  for (const std::string& folder : outline.checkouts) {
    const auto holds_folder = [&](const Installed& known) {
      return known.package.manager == Manager::checkout && is_within(folder, known.folders.front());
    };
    if (std::ranges::none_of(inventory.installed, holds_folder))
      inventory.installed.push_back(describe_checkout(*outline.tree, folder));
  }
}

/// A wheel's metadata was read from the tree like any other, but only its archive knows its true files and tags.
void add_archives(const std::vector<Package>& archives, Inventory& inventory) {
  if (archives.empty()) return;
  std::multimap<std::string, std::size_t> by_name;
  for (std::size_t index = 0; index < inventory.installed.size(); ++index)
    by_name.emplace(inventory.installed[index].package.name, index);
  for (const Package& archive : archives) {
    const auto [first, last] = by_name.equal_range(archive.name);
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      return archive.manager == Manager::pip &&
             has(archive.files, inventory.installed[entry.second].metadata, &PackageFile::path);
    });
    Installed& installed =
        found != last ? inventory.installed[found->second] : inventory.installed.emplace_back(Installed{archive});
    installed.package.files = archive.files;
    installed.package.tags = archive.tags;
    installed.package.archive = archive.archive;
  }
}

Inventory read_packages(const Outline& outline, const source::Tree& tree, const Interpreter& python) {
  Inventory inventory = outline.inventory;
  for (const std::string& folder : python.module_path) {
    if (has(python.site_folders, folder) || holds_distributions(tree, folder))
      read_python_packages(tree, folder, inventory);
  }
  read_conda_packages(tree, python.prefix, inventory);
  const auto is_systems = [](const std::string& folder) { return folder.starts_with("/usr/lib/python"); };
  const bool is_image = !outline.working_folder.empty();  // Its system's packages are known already.
  if (!is_image && std::ranges::any_of(python.site_folders, is_systems)) read_system_packages(tree, inventory);
  add_checkouts(outline, inventory);
  add_archives(outline.archives, inventory);
  return inventory;
}

/// The folders to search for binaries. The lib/ of a prefix that is shared with the system is not among them.
std::vector<std::string> binary_folders(const Outline& outline, const Interpreter& python) {
  const source::Tree& tree = *outline.tree;
  std::vector<std::string> folders = python.module_path;
  std::erase_if(folders, [&](const std::string& folder) { return folder == python.stdlib || folder == "/"; });
  for (const auto& [name, module] : python.editable_modules) {
    if (tree.is_directory(module.path)) folders.push_back(module.path);
  }
  const bool is_own = !outline.has_system || tree.is_file(join_path(python.prefix, "pyvenv.cfg")) ||
                      tree.is_directory(join_path(python.prefix, "conda-meta"));
  const std::string libraries = real_folder(tree, join_path(python.prefix, "lib"));
  if (is_own && !libraries.empty()) folders.push_back(libraries);
  // Where conda, and a wheel's data, put libraries on Windows.
  if (const std::string dlls = real_folder(tree, join_path(python.prefix, "Library/bin")); !dlls.empty())
    folders.push_back(dlls);
  return folders;
}

/// Libraries that pip put outside the folders that were walked, and extension modules that an import hook names.
Found scattered_libraries(const Environment& environment, const Interpreter& python,
                          const std::vector<std::string>& folders) {
  const std::set<std::string, std::less<>> walked(folders.begin(), folders.end());
  Found found;
  const auto consider = [&](const std::string& path) {
    if (find_enclosing(walked, path) != walked.end() || environment.excludes(path)) return;
    const std::optional<std::string> real = environment.tree->real_path(path);
    if (real && *real != path) found.aliases.emplace_back(path, *real);
    try {
      if (real && counts_as_binary(path, environment.tree->head(*real, magic_size))) found.binaries.push_back(*real);
    } catch (const Error& error) {
      found.problems.push_back({environment.tree->display(path), error.what()});
    }
  };
  for (const Package& package : environment.packages) {
    if (package.manager != Manager::pip) continue;
    // Of a wheel that was named as a target, the programs are audited too.
    for (const PackageFile& file : package.files) {
      if (!package.archive.empty() || is_named_like_library(file.path)) consider(file.path);
    }
  }
  for (const auto& [name, module] : python.editable_modules) {
    if (is_named_like_library(module.path)) consider(module.path);
  }
  return found;
}

/// What an import hook supplies belongs to the hook's package, even from a build folder outside the project.
void add_hooked_files(Environment& environment, const Interpreter& python) {
  for (const auto& [name, module] : python.editable_modules) {
    const auto hook = environment.owners.find(module.hook);
    if (hook == environment.owners.end() || environment.excludes(module.path)) continue;
    const std::size_t index = hook->second;
    if (environment.tree->is_directory(module.path)) {
      if (environment.owner(module.path) == nullptr) environment.owned_folders.emplace(module.path, index);
    } else if (environment.owners.emplace(module.path, index).second) {
      environment.packages[index].files.push_back({module.path});
    }
  }
}

/// A package that was copied into place has no metadata. An extension module leads to its package anyway, but a
/// library that the package opens leads nowhere, so such a folder is made a package of its own.
void add_unlisted_packages(Environment& environment, const Interpreter& python) {
  std::map<std::string, bool> has_only_libraries;
  for (const std::string& path : environment.binaries) {
    if (environment.owner(path) != nullptr || environment.is_standard(path)) continue;
    const std::string top = top_folder(environment, path);
    bool& only = has_only_libraries.emplace(top, true).first->second;
    only = only && (base_name(path).starts_with("lib") || path.ends_with(".dll"));
  }
  for (const auto& [folder, only] : has_only_libraries) {
    if (only && has(python.module_path, dir_name(folder)) && environment.tree->is_file(folder + "/__init__.py")) {
      environment.owned_folders.emplace(folder, environment.packages.size());
      environment.packages.push_back({.name = std::string(base_name(folder))});
    }
  }
}

/// Checkouts and editable installs have no record of their files, so those are listed from their folders.
void list_unrecorded_files(Environment& environment, std::vector<std::string> folders) {
  const std::set<std::string, std::less<>> walked(folders.begin(), folders.end());
  for (const auto& [folder, index] : environment.owned_folders) {
    if (!walked.contains(folder) && find_enclosing(walked, folder) != walked.end()) folders.push_back(folder);
  }
  std::erase_if(folders, [&](const std::string& folder) { return environment.owner(folder) == nullptr; });
  Found found = walk(environment, folders, {.sources = true});
  found.sources.insert(found.sources.end(), found.binaries.begin(), found.binaries.end());
  std::ranges::sort(found.sources);
  for (const std::string& path : found.sources) {
    const Package* owner = environment.owner(path);
    if (owner == nullptr) continue;
    const auto index = static_cast<std::size_t>(owner - environment.packages.data());
    if (environment.owners.emplace(path, index).second) environment.packages[index].files.push_back({path});
  }
}

}  // namespace

std::string project_root(const source::Tree& tree, const std::string& folder) {
  std::string_view candidate = folder;
  for (int level = 0; level < 3 && candidate.size() > 1; ++level, candidate = dir_name(candidate)) {
    for (const char* marker : {".git", "pyproject.toml", "setup.py"}) {
      if (tree.status(join_path(candidate, marker)).kind != source::FileKind::missing) return std::string(candidate);
    }
  }
  const std::string_view parent = dir_name(folder);
  const bool is_part =
      base_name(folder) == "src" || base_name(folder) == "python" || tree.is_file(join_path(parent, "CMakeLists.txt"));
  return is_part && parent.size() > 1 ? std::string(parent) : folder;
}

Environment start_environment(const Outline& outline, Kind kind, const Options& options) {
  return {.name = outline.name,
          .kind = kind,
          .root = outline.root,
          .tree = outline.tree,
          .platform = outline.platform,
          .has_system = outline.has_system,
          .on_host = outline.on_host,
          .variables = outline.variables,
          .working_folder = outline.working_folder,
          .exclude = exclude_patterns(options)};
}

void add_found(Found found, Environment& environment) {
  for (const auto& [seen, real] : found.aliases) {
    const auto owner = environment.owners.find(seen);
    // A link from a package to a system library does not make that library the package's.
    const bool is_systems = real.starts_with("/usr/lib") || real.starts_with("/lib");
    if (owner != environment.owners.end() && !is_systems) environment.owners.emplace(real, std::size_t{owner->second});
  }
  std::vector<std::string>& binaries = environment.binaries;
  for (std::string& path : found.binaries) binaries.push_back(std::move(path));
  add_windows_files(found.windows_files, environment);
  std::ranges::sort(binaries);
  binaries.erase(std::unique(binaries.begin(), binaries.end()), binaries.end());
  for (Problem& problem : found.problems) environment.problems.push_back(std::move(problem));
  for (Gap& gap : found.gaps) environment.gaps.push_back(std::move(gap));
  if (environment.python) note_bytecode(found.bytecode, environment);
}

std::string top_folder(const Environment& environment, const std::string& path) {
  const std::string relative = environment.short_path(path);
  const std::size_t slash = relative.find('/');
  if (slash == std::string::npos || slash == 0 || !path.ends_with(relative)) return path;
  return path.substr(0, path.size() - relative.size() + slash);
}

Package checkout_package(const source::Tree& tree, const std::string& root) {
  Package package{.name = std::string(base_name(root)), .manager = Manager::checkout};
  const std::string settings = optional_text(tree, join_path(root, "pyproject.toml"));
  if (const std::size_t table = settings.find("[project]"); table != std::string::npos) {
    const std::string quoted = field_value(settings.substr(table, settings.find("\n[", table) - table), "name", '=');
    if (quoted.size() > 2) package.name = quoted.substr(1, quoted.find(quoted[0], 1) - 1);
  }
  return package;
}

Environment python_environment(Outline outline, const Options& options) {
  outline.options = options;
  Environment environment = start_environment(outline, Kind::python, options);
  Interpreter& python = environment.python.emplace(outline.python.value_or(Interpreter{}));
  set_module_path(outline, environment, python);
  open_zipped_entries(outline, environment, python);
  const std::vector<std::string> folders = binary_folders(outline, python);

  // The walk reads nothing that assign_owners writes.
  Found found;
  parallel_for(2, [&](std::size_t task) {
    if (task == 0) assign_owners(read_packages(outline, *environment.tree, python), environment);
    if (task == 1) found = walk(environment, folders, {.skipped = {python.stdlib}});
  });
  add_hooked_files(environment, python);
  add_found(scattered_libraries(environment, python, folders), environment);
  add_found(std::move(found), environment);
  add_unlisted_packages(environment, python);
  list_unrecorded_files(environment, folders);

  infer_platform(environment, python);
  note_interpreter(outline, environment, python);
  environment.outline = std::make_shared<const Outline>(std::move(outline));
  return environment;
}

Environment with_path_changes(const Environment& environment, const PathChanges& changes) {
  Outline outline = *environment.outline;
  outline.path_changes = changes;
  Environment changed = python_environment(std::move(outline), environment.outline->options);
  // The caller may have changed these since open_targets.
  changed.name = environment.name;
  changed.has_system = environment.has_system;
  return changed;
}

}  // namespace linkclash::environment
