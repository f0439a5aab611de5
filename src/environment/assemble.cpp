#include "assemble.hpp"

#include "files.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"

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

void add_checkouts(const Draft& draft, Inventory& inventory) {
  for (const std::string& folder : draft.checkouts) {
    const auto holds_folder = [&](const Installed& known) {
      return known.package.manager == Manager::checkout && is_within(folder, known.folders.front());
    };
    if (std::ranges::none_of(inventory.installed, holds_folder))
      inventory.installed.push_back(describe_checkout(*draft.tree, folder));
  }
}

/// The tree shows a laid-in wheel's metadata like any other, but only the archive knows its true files and tags.
void add_archives(const std::vector<Package>& archives, Inventory& inventory) {
  for (const Package& archive : archives) {
    const auto found = std::ranges::find_if(inventory.installed, [&](const Installed& known) {
      return archive.manager == Manager::pip && known.package.name == archive.name &&
             std::ranges::any_of(archive.files, [&](const PackageFile& file) { return file.path == known.metadata; });
    });
    Installed& installed =
        found != inventory.installed.end() ? *found : inventory.installed.emplace_back(Installed{archive});
    installed.package.files = archive.files;
    installed.package.tags = archive.tags;
    installed.package.archive = archive.archive;
  }
}

void set_module_path(const Draft& draft, Interpreter& python) {
  std::vector<std::string> path = draft.checkouts;
  if (const auto variable = draft.variables.find("PYTHONPATH"); variable != draft.variables.end()) {
    for (const std::string_view entry : split(variable->second, ':')) {
      if (entry.empty()) continue;
      const std::string folder = real_folder(*draft.tree, absolute_path(join_path(draft.working_folder, entry)));
      if (!folder.empty()) add_once(path, folder);
    }
  }
  for (const std::string& folder : python.module_path) add_once(path, folder);
  python.module_path = std::move(path);
  apply_path_files(*draft.tree, python);
}

Inventory read_packages(const Draft& draft, const Interpreter& python) {
  const source::Tree& tree = *draft.tree;
  Inventory inventory = draft.inventory;
  for (const std::string& folder : python.module_path) {
    const bool holds_installs =
        has(python.site_folders, folder) || std::ranges::any_of(names_in(tree, folder), [](const std::string& name) {
          return name.ends_with(".dist-info");
        });
    if (holds_installs) read_python_packages(tree, folder, inventory);
  }
  read_conda_packages(tree, python.prefix, inventory);
  const auto is_systems = [](const std::string& folder) { return folder.starts_with("/usr/lib/python"); };
  const bool is_image = !draft.working_folder.empty();  // Its system's packages are known already.
  if (!is_image && std::ranges::any_of(python.site_folders, is_systems)) read_system_packages(tree, inventory);
  add_checkouts(draft, inventory);
  add_archives(draft.archives, inventory);
  return inventory;
}

/// The folders to search for binaries. The lib/ of a prefix that is shared with the system is not among them.
std::vector<std::string> binary_folders(const Draft& draft, const Interpreter& python) {
  const source::Tree& tree = *draft.tree;
  std::vector<std::string> folders = python.module_path;
  std::erase_if(folders, [&](const std::string& folder) { return folder == python.stdlib || folder == "/"; });
  for (const auto& [module, path] : python.editable_modules) {
    if (tree.is_directory(path)) folders.push_back(path);
  }
  const bool is_own = !draft.has_system || tree.is_file(join_path(python.prefix, "pyvenv.cfg")) ||
                      tree.is_directory(join_path(python.prefix, "conda-meta"));
  const std::string libraries = real_folder(tree, join_path(python.prefix, "lib"));
  if (is_own && !libraries.empty()) folders.push_back(libraries);
  return folders;
}

/// Libraries that pip put outside the folders that were walked, and extension modules that an import hook names.
Found scattered_libraries(const Environment& environment, const Interpreter& python,
                          const std::vector<std::string>& walked) {
  Found found;
  const auto consider = [&](const std::string& path) {
    const auto holds = [&](const std::string& folder) { return is_within(path, folder); };
    if (std::ranges::any_of(walked, holds) || environment.excludes(path)) return;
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
    // A wheel that is under audit answers for its programs too.
    for (const PackageFile& file : package.files) {
      if (!package.archive.empty() || is_named_like_library(file.path)) consider(file.path);
    }
  }
  for (const auto& [module, path] : python.editable_modules) {
    if (is_named_like_library(path)) consider(path);
  }
  return found;
}

/// Checkouts and editable installs have no record of their files, so those are listed from their folders.
void list_unrecorded_files(Environment& environment, std::vector<std::string> folders) {
  for (const auto& [folder, index] : environment.owned_folders) {
    const auto holds = [&](const std::string& walked) { return is_within(folder, walked); };
    if (std::ranges::any_of(folders, holds)) add_once(folders, folder);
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

Environment start_environment(const Draft& draft, Kind kind, const Options& options) {
  return {.name = draft.name,
          .kind = kind,
          .root = draft.root,
          .tree = draft.tree,
          .platform = draft.platform,
          .has_system = draft.has_system,
          .on_host = draft.on_host,
          .variables = draft.variables,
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
  std::ranges::sort(binaries);
  binaries.erase(std::unique(binaries.begin(), binaries.end()), binaries.end());
  for (Problem& problem : found.problems) environment.problems.push_back(std::move(problem));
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

Environment python_environment(const Draft& draft, const Options& options) {
  Environment environment = start_environment(draft, Kind::python, options);
  Interpreter& python = environment.python.emplace(draft.python.value_or(Interpreter{}));
  set_module_path(draft, python);
  const std::vector<std::string> folders = binary_folders(draft, python);

  // The walk reads nothing that assign_owners writes.
  Found found;
  parallel_for(2, [&](std::size_t task) {
    if (task == 0) assign_owners(read_packages(draft, python), environment);
    if (task == 1) found = walk(environment, folders, {.skipped = {python.stdlib}});
  });
  add_found(std::move(found), environment);
  add_found(scattered_libraries(environment, python, folders), environment);
  list_unrecorded_files(environment, folders);

  infer_platform(environment, python);
  return environment;
}

}  // namespace linkclash::environment
