// Internal. What a build folder records of how its files were made.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::buildtree {

/// One link command. Paths are absolute.
struct Target {
  std::string name;
  std::string output;
  std::vector<std::string> objects;
  std::vector<std::string> archives;  ///< In the order of the link line.
};

struct BuildTree {
  std::vector<Target> targets;
  std::vector<std::string> archives;  ///< Every static library in the folder or on a link line.
  std::vector<Problem> problems;

  /// The target that makes a file, or null.
  [[nodiscard]] const Target* target_of(std::string_view real_path) const;
};

/// Empty, at no cost, for an environment that holds no build folder.
BuildTree read_build_tree(const environment::Environment& environment);

}  // namespace linkclash::buildtree
