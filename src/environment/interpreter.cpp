#include "interpreter.hpp"

#include <array>

#include "files.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "windows_python.hpp"

namespace linkclash::environment {
namespace {

constexpr std::array library_folders = {"lib64", "lib"};

/// "3.13" of "python3.13t"; empty for any other name.
std::string_view version_in(std::string_view name) {
  if (!is_named_like_python(name)) return {};
  const std::size_t first = name.find_first_of("0123456789");
  if (first == std::string_view::npos || !contains(name, ".")) return {};
  return name.substr(first, name.find_last_of("0123456789") + 1 - first);
}

void set_version(Interpreter& python, std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  if (parts.size() < 2) return;
  python.major = static_cast<int>(parse_integer(parts[0].substr(0, 1)).value_or(3));
  python.minor = static_cast<int>(parse_integer(parts[1].substr(0, 2)).value_or(0));
}

/// The name of the prefix's lib/pythonX.Y: the one of the wanted version, or else the newest.
std::string version_folder(const source::Tree& tree, const std::string& prefix, std::string_view wanted) {
  std::string best;
  for (const char* library : library_folders) {
    const std::string parent = join_path(prefix, library);
    for (const std::string& name : names_in(tree, parent)) {
      const std::string_view version = version_in(name);
      if (version.empty() || (!wanted.empty() && version != version_in(wanted))) continue;
      const std::string folder = join_path(parent, name);
      if (!tree.is_file(folder + "/os.py") && !tree.is_directory(folder + "/site-packages")) continue;
      if (name == wanted) return name;
      if (best.empty() || compare_versions(version, version_in(best)) > 0) best = name;
    }
  }
  return best;
}

std::string standard_library(const source::Tree& tree, std::string_view prefix, std::string_view version_name) {
  for (const char* library : library_folders) {
    const std::string folder = join_path(join_path(prefix, library), version_name);
    if (tree.is_file(folder + "/os.py") || tree.is_file(folder + "/os.pyc")) return real_folder(tree, folder);
  }
  return {};
}

/// Python looks for its standard library in each folder above its executable.
void find_base(const source::Tree& tree, std::string_view start, std::string_view version_name, Interpreter& python) {
  for (std::string_view folder = start; python.stdlib.empty() && folder.size() > 1;) {
    folder = dir_name(folder);
    python.stdlib = standard_library(tree, folder, version_name);
    if (!python.stdlib.empty()) python.base_prefix = folder;
  }
}

std::string real_binary(const source::Tree& tree, const std::string& path) {
  try {
    return is_binary(recognise(tree.head(path, magic_size))) ? tree.real_path(path).value_or("") : "";
  } catch (const Error&) {
    return {};
  }
}

std::string user_base(const Variables& variables) {
  const auto value = [&](const char* name) { return variables.contains(name) ? variables.at(name) : ""; };
  if (!value("PYTHONNOUSERSITE").empty()) return {};
  if (!value("PYTHONUSERBASE").empty()) return value("PYTHONUSERBASE");
  return value("HOME").empty() ? "" : join_path(value("HOME"), ".local");
}

class SiteFolders {
 public:
  SiteFolders(const source::Tree& tree, std::string_view version_name, Interpreter& python)
      : tree_(tree), version_name_(version_name), python_(python) {}

  void add_prefix(std::string_view prefix) {
    if (prefix.empty()) return;
    for (const char* library : library_folders) add(concat(prefix, '/', library, '/', version_name_, "/site-packages"));
  }

  /// Debian and Fedora change site.py, to keep pip's packages apart from their own.
  void add_base() {
    const std::string& base = python_.base_prefix;
    if (base.empty()) return;
    const bool is_debian = tree_.is_file(concat(base, "/share/python3/debian_defaults")) ||
                           tree_.is_directory(concat(base, "/lib/python3/dist-packages")) ||
                           tree_.is_directory(concat(base, "/local/lib/", version_name_, "/dist-packages"));
    if (!is_debian) {
      if (base == "/usr" && contains(python_.stdlib, "/lib64/")) add_prefix("/usr/local");
      return add_prefix(base);
    }
    add(concat(base, "/local/lib/", version_name_, "/dist-packages"));
    if (python_.major == 3) add(concat(base, "/lib/python3/dist-packages"));
    add(concat(base, "/lib/", version_name_, "/dist-packages"));
  }

 private:
  void add(const std::string& path) {
    const std::string folder = real_folder(tree_, path);
    if (!folder.empty()) add_once(python_.site_folders, folder);
  }

  const source::Tree& tree_;
  std::string_view version_name_;
  Interpreter& python_;
};

std::string find_executable(const source::Tree& tree, const std::string& prefix, const std::string& version_name) {
  for (const std::string& name : {version_name, std::string("python3"), std::string("python")}) {
    std::string executable = real_binary(tree, concat(prefix, "/bin/", name));
    const std::string_view version = version_in(base_name(executable));
    if (!executable.empty() && (version.empty() || version == version_in(version_name))) return executable;
  }
  return {};
}

/// `executable` is a real path, or empty when it is still to be found.
std::optional<Interpreter> describe(const source::Tree& tree, const std::string& prefix, std::string_view wanted,
                                    const std::string& executable, const Variables& variables) {
  const std::string version_name = version_folder(tree, prefix, version_in(wanted).empty() ? "" : wanted);
  if (version_name.empty()) return std::nullopt;
  Interpreter python{.executable = executable, .prefix = prefix};
  if (executable.empty()) python.executable = find_executable(tree, prefix, version_name);
  set_version(python, version_in(version_name));

  const bool is_virtual = tree.is_file(join_path(prefix, "pyvenv.cfg"));
  const std::string settings = optional_text(tree, join_path(prefix, "pyvenv.cfg"));
  if (!python.executable.empty()) {
    // In a virtual environment the executable is a link to its base's, or a copy of the one in `home`.
    const bool is_copy = is_virtual && is_within(python.executable, prefix);
    const std::string home = is_copy ? real_folder(tree, field_value(settings, "home", '=')) + "/" : python.executable;
    find_base(tree, home, version_name, python);
  }
  // A prefix with neither an interpreter nor a standard library is no part of the Python that lies above it, except
  // for /usr/local.
  const bool has_base = prefix == "/usr/local" || !standard_library(tree, prefix, version_name).empty();
  if (!is_virtual && has_base) find_base(tree, join_path(prefix, "bin"), version_name, python);

  SiteFolders sites(tree, version_name, python);
  if (is_virtual || python.base_prefix != prefix) sites.add_prefix(prefix);
  const bool shares = !is_virtual || includes_system_packages(settings);
  if (shares && !python.executable.empty()) sites.add_prefix(user_base(variables));
  if (shares) sites.add_base();

  if (python.stdlib.empty()) return python;
  python.module_path = {python.stdlib};
  const std::string extensions = real_folder(tree, python.stdlib + "/lib-dynload");
  if (!extensions.empty()) python.module_path.push_back(extensions);
  return python;
}

}  // namespace

bool is_named_like_python(std::string_view path) {
  std::string_view name = base_name(path);
  if (!name.starts_with("python") && !name.starts_with("pypy")) return false;
  name.remove_prefix(name.starts_with("python") ? 6 : 4);
  const std::size_t flags = name.find_first_not_of("0123456789.");
  return flags == std::string_view::npos ||
         (flags > 0 && name.find_first_not_of("dmtu", flags) == std::string_view::npos);
}

std::optional<Interpreter> python_of_prefix(const source::Tree& tree, const std::string& prefix,
                                            const Variables& variables) {
  if (std::optional<Interpreter> python = windows_python_of_prefix(tree, prefix)) return python;
  for (const char* name : {"bin/python3", "bin/python"}) {
    const std::string executable = real_binary(tree, join_path(prefix, name));
    if (executable.empty()) continue;
    if (auto python = describe(tree, prefix, base_name(executable), executable, variables)) return python;
  }
  return describe(tree, prefix, "", "", variables);
}

std::optional<Interpreter> python_of_executable(const source::Tree& tree, const std::string& executable,
                                                const Variables& variables) {
  const std::string real = real_binary(tree, executable);
  if (real.empty()) return std::nullopt;
  // Python looks for pyvenv.cfg before it follows symlinks.
  std::string prefix(dir_name(real_folder(tree, dir_name(executable))));
  if (!tree.is_file(join_path(prefix, "pyvenv.cfg"))) prefix = dir_name(dir_name(real));
  return describe(tree, prefix, base_name(real), real, variables);
}

bool includes_system_packages(std::string_view settings) {
  return lower(field_value(settings, "include-system-site-packages", '=')) == "true";
}

std::vector<std::string> site_folders_in(const source::Tree& tree, const std::string& prefix) {
  std::vector<std::string> folders;
  for (const char* library : {"lib64", "lib", "local/lib"}) {
    for (const std::string& name : names_in(tree, join_path(prefix, library))) {
      if (!is_named_like_python(name)) continue;
      for (const char* site : {"site-packages", "dist-packages"}) {
        const std::string folder = real_folder(tree, join_path(prefix, concat(library, '/', name, '/', site)));
        if (!folder.empty()) add_once(folders, folder);
      }
    }
  }
  return folders;
}

bool holds_distributions(const source::Tree& tree, const std::string& folder) {
  return std::ranges::any_of(names_in(tree, folder),
                             [](const std::string& name) { return name.ends_with(".dist-info"); });
}

Interpreter python_of_site_folder(const source::Tree& tree, const std::string& folder, const Variables& variables) {
  const std::string_view version_name = base_name(dir_name(folder));
  Interpreter alone{.prefix = folder, .site_folders = {folder}};
  if (version_name == "Lib")
    return windows_python_of_prefix(tree, std::string(dir_name(dir_name(folder)))).value_or(alone);
  if (!is_named_like_python(version_name) || !contains(base_name(folder), "-packages")) return alone;
  const std::string prefix(dir_name(dir_name(dir_name(folder))));
  std::optional<Interpreter> python;
  if (folder.ends_with("/dist-packages")) {
    const std::string base(prefix.ends_with("/local") ? dir_name(prefix) : prefix);
    python = version_in(version_name).empty() ? python_of_prefix(tree, base, variables)
                                              : describe(tree, base, version_name, "", variables);
  } else {
    python = describe(tree, prefix, version_name, "", variables);
  }
  if (python && has(python->site_folders, folder)) return *python;
  set_version(alone, version_in(version_name));
  return alone;
}

}  // namespace linkclash::environment
