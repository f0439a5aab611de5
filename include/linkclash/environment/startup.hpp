// Internal. What code that Python runs at start-up does to the module path. A later stage works that out.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

struct PathChange {
  enum class Kind : std::uint8_t { prepend, append, add_site_folder };

  Kind kind = Kind::append;
  std::string path;

  friend bool operator==(const PathChange&, const PathChange&) = default;
};

/// By the file and number of the StartupLine that makes them. Those of sitecustomize are under an empty key.
using PathChanges = std::map<std::pair<std::string, int>, std::vector<PathChange>>;

/// The environment that open_targets gave, with the packages and binaries of the folders that `changes` add.
Environment with_path_changes(const Environment& environment, const PathChanges& changes);

}  // namespace linkclash::environment
