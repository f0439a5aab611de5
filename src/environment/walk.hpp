// Finds the binaries below some folders.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

struct WalkOptions {
  bool sources = false;  ///< List Python source too.
  bool links = true;     ///< Follow symlinks to files, and those to folders that stand directly in a site folder.
  std::vector<std::string> skipped;  ///< Folders to stay out of.
};

/// Paths are real, and their order does not depend on threads.
struct Found {
  std::vector<std::string> binaries;
  std::vector<std::string> sources;
  std::vector<std::string> archives;      ///< Wheels and conda packages, by the path that they were seen at.
  std::vector<std::string> environments;  ///< Nested virtual and conda environments, which are not entered.
  std::vector<std::pair<std::string, std::string>> aliases;  ///< A path that passes a symlink, and its real path.
  std::vector<Problem> problems;
};

/// Uses the environment's tree and its --exclude patterns. `folders` are real paths.
Found walk(const Environment& environment, const std::vector<std::string>& folders, const WalkOptions& options = {});

/// Whether a file belongs in Environment::binaries, from its name and first bytes.
bool counts_as_binary(std::string_view path, std::string_view head);
bool is_named_like_archive(std::string_view path);

}  // namespace linkclash::environment
