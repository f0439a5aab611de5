// Finds the binaries below some folders.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

struct WalkOptions {
  bool sources = false;  ///< List Python source too.
  /// For the root of an image: enters environments, looks for Pythons, follows no symlink, and stays out of caches.
  bool whole_system = false;
  std::vector<std::string> skipped;  ///< Folders to stay out of.
};

/// Paths are real, and their order does not depend on threads.
struct Found {
  std::vector<std::string> binaries;
  std::vector<std::string> sources;
  std::vector<std::string> archives;      ///< Wheels and conda packages, by the path that they were seen at.
  std::vector<std::string> environments;  ///< Nested virtual and conda environments.
  std::vector<std::string> interpreters;  ///< Only for a whole system.
  std::vector<std::string> site_folders;  ///< By their names, or by the .dist-info folders in them.
  std::vector<std::string> windows_files;
  std::vector<std::string> bytecode;                              ///< .pyc files that stand in for their source.
  std::vector<std::pair<std::string, std::string>> folder_links;  ///< Those not followed, and where they lead.
  std::vector<std::pair<std::string, std::string>> aliases;       ///< A path that passes a symlink, and its real path.
  std::vector<Problem> problems;
  std::vector<Gap> gaps;
  bool has_objects = false;  ///< Object files or static libraries.
};

/// Uses the environment's tree and its --exclude patterns. `folders` are real paths. Follows symlinks to files, and to
/// folders that are packages or are linked from a site folder itself. Does not enter nested environments.
Found walk(const Environment& environment, const std::vector<std::string>& folders, const WalkOptions& options = {});

/// Whether a file belongs in Environment::binaries, from its name and first bytes.
bool counts_as_binary(std::string_view path, std::string_view head);
bool is_windows_binary(std::string_view path, std::string_view head);
bool is_named_like_site_folder(std::string_view path);
bool is_named_like_archive(std::string_view path);

}  // namespace linkclash::environment
