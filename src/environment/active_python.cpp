#include "files.hpp"
#include "interpreter.hpp"
#include "linkclash/base/path.hpp"
#include "omissions.hpp"

namespace linkclash::environment {
namespace {

std::string first_word(std::string_view text) {
  for (const std::string_view line : split_lines(text)) {
    const std::string_view word = trim(line);
    if (!word.empty() && !word.starts_with('#')) return std::string(word.substr(0, word.find_first_of(" \t:")));
  }
  return {};
}

std::string pyenv_version(const source::Tree& host, std::string_view root) {
  std::string version = first_word(host_variable("PYENV_VERSION"));
  for (std::string folder = absolute_path("."); version.empty(); folder = std::string(dir_name(folder))) {
    version = first_word(optional_text(host, join_path(folder, ".python-version")));
    if (folder == "/") break;
  }
  return version.empty() ? first_word(optional_text(host, join_path(root, "version"))) : version;
}

/// The interpreter that pyenv's shim would start, or empty when it would leave that to the rest of PATH.
std::string behind_pyenv_shim(const source::Tree& host, std::string_view root) {
  const std::string wanted = pyenv_version(host, root);
  const std::string versions = join_path(root, "versions");
  std::string best;
  for (const std::string& name : names_in(host, versions)) {
    if (best == wanted) break;
    if (name == wanted || (name.starts_with(wanted + ".") && compare_versions(name, best) > 0)) best = name;
  }
  return best.empty() ? "" : concat(versions, '/', best, "/bin/python3");
}

/// Empty when there is none.
std::string python_on_path(const source::Tree& host) {
  const std::string search_path = host_variable("PATH");
  for (const std::string_view entry : split(search_path, ':')) {
    const std::string folder = absolute_path(entry);
    std::string python = join_path(folder, "python3");
    if (!host.is_file(python)) continue;
    if (base_name(folder) == "shims" && host.is_directory(join_path(dir_name(folder), "versions"))) {
      python = behind_pyenv_shim(host, dir_name(folder));
    }
    if (!python.empty()) return python;
  }
  return {};
}

bool is_virtual(const source::Tree& host, std::string_view prefix) {
  return host.is_file(join_path(prefix, "pyvenv.cfg"));
}

/// uvx and `pipx run` start a tool in an environment of its own, which is not the user's.
bool is_own_installation(const source::Tree& host, const std::string& prefix) {
  bool has_linkclash = false;
  for (const std::string& folder : site_folders_in(host, prefix)) {
    for (const std::string& name : names_in(host, folder)) {
      if (!name.ends_with(".dist-info")) continue;
      if (!is_tooling(name.substr(0, name.find('-')))) return false;
      has_linkclash = has_linkclash || name.starts_with("linkclash-");
    }
  }
  return has_linkclash;
}

/// The nearest .venv up to the top of the repository, or a venv in the working folder; empty when there is none.
std::string project_environment(const source::Tree& host) {
  const std::string start = absolute_path(".");
  for (std::string_view folder = start;; folder = dir_name(folder)) {
    if (is_virtual(host, join_path(folder, ".venv"))) return join_path(folder, ".venv");
    if (folder == start && is_virtual(host, join_path(folder, "venv"))) return join_path(folder, "venv");
    if (folder == "/" || host.real_path(join_path(folder, ".git"))) return {};
  }
}

}  // namespace

std::string active_python(const source::Tree& host) {
  if (std::string prefix = host_variable("VIRTUAL_ENV"); !prefix.empty()) return prefix;
  // Conda's base is active in every shell, so it says nothing of what the user is working on.
  std::string conda = host_variable("CONDA_PREFIX");
  if (!conda.empty() && host_variable("CONDA_DEFAULT_ENV") != "base") return conda;
  std::string python = python_on_path(host);
  const std::string prefix(dir_name(dir_name(python)));
  if (!python.empty() && is_virtual(host, prefix) && !is_own_installation(host, prefix)) return python;
  if (std::string project = project_environment(host); !project.empty()) return project;
  if (!conda.empty()) return conda;
  if (python.empty()) fail("no target was named, no environment is active, and python3 is not on PATH");
  return python;
}

}  // namespace linkclash::environment
