#include "user_files.hpp"

#include <filesystem>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/environment/environment.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::audit {
namespace {

bool holds_no_user_code(const source::Tree& tree, const std::string& folder) {
  const std::string_view name = base_name(folder);
  return name.starts_with('.') || name == "__pycache__" || name == "site-packages" || name == "node_modules" ||
         tree.is_file(join_path(folder, "pyvenv.cfg")) || tree.is_directory(join_path(folder, "conda-meta"));
}

/// A link that leads nowhere is kept, to be reported as unread. Emacs makes such links, named .#FILE, as locks.
bool is_file_or_dangling(const source::Tree& tree, const std::string& path) {
  const source::FileKind kind = tree.status(path).kind;
  return kind == source::FileKind::file || (kind == source::FileKind::missing && !base_name(path).starts_with('.'));
}

void collect(const source::Tree& tree, const std::string& folder, const Options& options,
             std::vector<std::string>& files) {
  std::vector<source::DirectoryEntry> entries;
  try {
    entries = tree.list(folder);
  } catch (const Error& error) {
    fail(folder, ": ", error.what());
  }
  for (const source::DirectoryEntry& entry : entries) {
    const std::string path = join_path(folder, entry.name);
    if (matches_any(options.exclude, path) || environment::is_apple_double(path)) continue;
    if (entry.kind == source::FileKind::directory) {
      if (!holds_no_user_code(tree, path)) collect(tree, path, options, files);
    } else if ((path.ends_with(".py") || path.ends_with(".ipynb")) && is_file_or_dangling(tree, path)) {
      files.push_back(path);
    }
  }
}

}  // namespace

std::vector<std::string> user_files(const Options& options) {
  const std::shared_ptr<const source::Tree> host = source::host_tree();
  std::vector<std::string> files;
  for (const std::string& given : options.sources) {
    const std::optional<std::string> path = host->real_path(std::filesystem::absolute(given).string());
    if (!path) fail(given, ": no such file or folder");
    std::vector<std::string> found;
    if (host->is_directory(*path)) {
      collect(*host, *path, options, found);
    } else {
      found.push_back(*path);
    }
    if (found.empty()) fail(given, ": holds no Python file or notebook");
    for (const std::string& file : found) add_once(files, file);
  }
  return files;
}

}  // namespace linkclash::audit
