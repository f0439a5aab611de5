#include "files.hpp"
#include "interpreter.hpp"
#include "linkclash/base/path.hpp"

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

}  // namespace

std::string active_python(const source::Tree& host) {
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (std::string prefix = host_variable(name); !prefix.empty()) return prefix;
  }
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
  fail("no target was named, no environment is active, and python3 is not on PATH");
}

}  // namespace linkclash::environment
