#include "linkclash/environment/environment.hpp"

#include "enclosing.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::environment {
namespace {

/// The deepest folder of sys.path that holds `path`, or empty.
std::string_view import_root(const Interpreter& python, std::string_view path) {
  std::string_view deepest;
  for (const std::string& folder : python.module_path) {
    if (folder.size() > deepest.size() && is_within(path, folder)) deepest = folder;
  }
  return deepest;
}

/// Whether the pattern matches a run of whole names within `path`.
bool matches_names(std::string_view pattern, std::string_view path) {
  const std::string below = concat(pattern, "/*");
  for (;;) {
    if (matches_pattern(pattern, path) || matches_pattern(below, path)) return true;
    const std::size_t slash = path.find('/');
    if (slash == std::string_view::npos) return false;
    path.remove_prefix(slash + 1);
  }
}

}  // namespace

bool is_apple_double(std::string_view path) {
  return base_name(path).starts_with("._") || base_name(path) == "__MACOSX";
}

const Package* Environment::owner(std::string_view path) const {
  if (const auto found = owners.find(std::string(path)); found != owners.end()) return &packages[found->second];
  const auto folder = find_enclosing(owned_folders, path);
  if (folder == owned_folders.end()) return nullptr;
  // A checkout does not own the environment that lies in it, as .venv does.
  if (python && is_within(python->prefix, folder->first) && is_within(path, python->prefix)) return nullptr;
  return &packages[folder->second];
}

std::string Environment::short_path(std::string_view path) const {
  std::string_view folder = python ? import_root(*python, path) : "";
  if (folder.empty() && root != "/") folder = root;
  if (is_within(path, folder) && path != folder) return std::string(relative_to(path, folder));
  return tree ? tree->display(path) : std::string(path);
}

bool Environment::is_standard(std::string_view path) const {
  if (!python || python->stdlib.empty()) return false;
  const std::string_view folder = import_root(*python, path);
  return folder == python->stdlib || base_name(folder) == "lib-dynload" || base_name(folder) == "DLLs";
}

bool Environment::excludes(std::string_view path) const {
  // The folders above the root are not the user's subject: "test*" must not match /home/tester.
  return std::ranges::any_of(exclude, [&](const std::string& pattern) {
    return matches_names(pattern, pattern.starts_with('/') ? path : relative_to(path, root));
  });
}

}  // namespace linkclash::environment
