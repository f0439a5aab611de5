#include "images.hpp"

#include <array>
#include <functional>
#include <set>
#include <utility>

#include "files.hpp"
#include "linkclash/base/path.hpp"
#include "unclaimed.hpp"

namespace linkclash::environment {
namespace {

std::string home_of(const source::Tree& tree, std::string_view user) {
  user = user.substr(0, user.find(':'));
  if (user.empty() || user == "root" || user == "0") return "/root";
  const std::string accounts = optional_text(tree, "/etc/passwd");
  for (const std::string_view line : split_lines(accounts)) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() > 5 && (fields[0] == user || fields[2] == user)) return std::string(fields[5]);
  }
  return "/";
}

Outline start_outline(const std::string& name, const source::Image& image, const Variables& overrides) {
  Outline outline{.name = name, .root = "/", .tree = image.tree, .platform = {.arch = image.arch}, .has_system = true};
  outline.working_folder = join_path("/", image.working_folder);
  for (const std::string& setting : image.variables) {
    const std::size_t equals = setting.find('=');
    if (equals != std::string::npos) outline.variables[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  for (const auto& [key, value] : overrides) outline.variables[key] = value;
  outline.variables.emplace("HOME", home_of(*image.tree, image.user));
  return outline;
}

/// The Python that the image's PATH starts comes first, since it is the one that the image is for.
std::vector<std::string> in_path_order(const Outline& outline, const std::vector<std::string>& executables) {
  std::vector<std::string> ordered;
  const auto path = outline.variables.find("PATH");
  for (const std::string_view folder :
       split(path != outline.variables.end() ? std::string_view(path->second) : "", ':')) {
    for (const char* name : {"python3", "python"}) ordered.push_back(join_path(folder, name));
  }
  ordered.insert(ordered.end(), executables.begin(), executables.end());
  return ordered;
}

bool is_mounted(const Outline& outline, std::string_view path) {
  return std::ranges::any_of(outline.inventory.installed, [&](const Installed& installed) {
    return installed.package.manager == Manager::checkout && is_within(path, installed.folders.front());
  });
}

std::vector<Interpreter> find_pythons(const Outline& outline, const Found& found) {
  std::vector<Interpreter> pythons;
  const auto add = [&](const Interpreter& python) {
    const auto is_same = [&](const Interpreter& known) {
      return known.prefix == python.prefix && known.stdlib == python.stdlib &&
             known.site_folders == python.site_folders;
    };
    if (std::ranges::none_of(pythons, is_same)) pythons.push_back(python);
  };
  for (const std::string& executable : in_path_order(outline, found.interpreters)) {
    if (const auto python = python_of_executable(*outline.tree, executable, outline.variables)) add(*python);
  }
  // A virtual environment that was copied from a build stage may have lost its interpreter. One in a mounted
  // checkout that has none is the host's.
  for (const std::string& prefix : found.environments) {
    const auto python = python_of_prefix(*outline.tree, prefix, outline.variables);
    if (python && !is_mounted(outline, prefix)) add(*python);
  }
  return pythons;
}

/// Folders whose binaries are audited with a Python, or which no process uses.
std::vector<std::string> python_folders(const source::Tree& tree, const std::vector<Outline>& outlines,
                                        const Found& found) {
  std::vector<std::string> folders = found.site_folders;
  std::erase_if(folders, std::not_fn(is_named_like_site_folder));  // Any other may hold programs too.
  for (const std::string& prefix : found.environments) {
    if (tree.is_file(join_path(prefix, "pyvenv.cfg"))) folders.push_back(prefix);
  }
  for (const Outline& outline : outlines) {
    if (!outline.python) continue;
    const Interpreter& python = *outline.python;
    folders.insert(folders.end(), {python.stdlib, python.executable});
    folders.insert(folders.end(), outline.checkouts.begin(), outline.checkouts.end());
    if (has(found.environments, python.prefix)) folders.push_back(python.prefix);
  }
  return folders;
}

/// With no package list that can be read, as with pacman, the system's files are told by where they are.
bool is_unlisted_system_file(std::string_view path) {
  constexpr std::array folders = {"/usr", "/lib", "/lib64", "/bin", "/sbin"};
  return !is_within(path, "/usr/local") &&
         std::ranges::any_of(folders, [&](const char* top) { return is_within(path, top); });
}

void keep_own_programs(Found& found, const std::vector<Outline>& pythons, const Environment& programs) {
  constexpr std::array other_databases = {"/var/lib/rpm", "/usr/lib/sysimage/rpm", "/var/lib/pacman"};
  const bool has_unlisted =
      std::ranges::none_of(programs.packages, &Package::is_system) &&
      std::ranges::any_of(other_databases, [&](const char* path) { return programs.tree->is_directory(path); });
  const std::vector<std::string> folders = python_folders(*programs.tree, pythons, found);
  const auto is_pythons = [&](const std::string& path) {
    return std::ranges::any_of(folders, [&](const std::string& folder) { return is_within(path, folder); });
  };
  std::erase_if(found.binaries, [&](const std::string& path) {
    const Package* owner = programs.owner(path);
    return (owner != nullptr && owner->is_system()) || (has_unlisted && is_unlisted_system_file(path)) ||
           is_pythons(path);
  });
  if (!found.binaries.empty()) {
    const std::set<std::string> pips = recorded_files(*programs.tree, found.site_folders);
    std::erase_if(found.binaries, [&](const std::string& path) { return pips.contains(path); });
  }
  found.windows_files.clear();  // A Linux image holds those as data.
  if (has_unlisted) {
    found.gaps.push_back(
        {.kind = Gap::Kind::unfollowed,
         .path = "/usr",
         .reason = "is taken to hold only the system's programs, since its list of packages cannot be read",
         .fix = "Install your own programs in /usr/local or /opt."});
  }
  std::erase_if(found.problems, [&](const Problem& problem) { return is_pythons(problem.path); });
}

}  // namespace

ImageContents explore_image(const std::string& name, const source::Image& image, const Variables& variables,
                            const HostPaths& host_paths, const Options& options) {
  Outline whole = start_outline(name, image, variables);
  read_system_packages(*whole.tree, whole.inventory);
  host_paths.mount(whole);

  ImageContents contents{.programs = start_environment(whole, Kind::programs, options)};
  assign_owners(whole.inventory, contents.programs);
  Found found = walk(contents.programs, {"/"}, {.whole_system = true, .skipped = {"/dev", "/proc", "/run", "/sys"}});
  for (Interpreter& python : find_pythons(whole, found)) {
    Outline& outline = contents.pythons.emplace_back(whole);
    const bool shares_prefix = python.prefix == python.base_prefix && !python.executable.empty();
    outline.name = concat(name, " (", shares_prefix ? python.executable : python.prefix, ')');
    outline.root = python.prefix;
    outline.python = std::move(python);
    host_paths.bring_into(outline);
  }
  std::vector<std::string> sites = outermost(found.site_folders);
  std::erase_if(sites, [&](const std::string& folder) { return is_mounted(whole, folder); });
  contents.unclaimed = unclaimed_in_image(whole, contents.pythons, sites, options);
  if (contents.pythons.empty()) {
    contents.pythons = std::exchange(contents.unclaimed, {});
    for (Outline& outline : contents.pythons) host_paths.bring_into(outline);
  }
  keep_own_programs(found, contents.pythons, contents.programs);
  add_found(std::move(found), contents.programs);
  if (!contents.pythons.empty()) contents.programs.name += " (programs)";
  return contents;
}

bool is_unpacked_root(const source::Tree& host, const std::string& folder) {
  // Names alone: in a root, the symlinks among these mean something only from inside.
  const std::vector<std::string> top = names_in(host, folder);
  if (!has(top, "etc") || has(top, "conda-meta") || has(top, "pyvenv.cfg")) return false;
  const std::vector<std::string> settings = names_in(host, join_path(folder, "etc"));
  const bool has_settings = has(settings, "os-release") || has(settings, "passwd") || has(settings, "ld.so.cache");
  return has_settings || (has(top, "usr") && (has(top, "lib") || has(top, "bin")));
}

}  // namespace linkclash::environment
