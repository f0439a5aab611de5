// Internal. Reads Ninja's manifests, as CMake and Meson write them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/buildtree/folder.hpp"

namespace linkclash::buildtree {

/// One build statement.
struct NinjaEdge {
  std::string rule;
  std::vector<std::string> outputs;  ///< The explicit ones; never empty.
  std::vector<std::string> inputs;   ///< The explicit ones.
  /// The value of a variable as this statement sees it, such as "command". Throws Error.
  std::function<std::string(std::string_view)> variable;
};

/// Visits the statements of a manifest and of those that it includes, in order. At a fault it visits those that came
/// before, and then throws Error with the file and line.
void read_ninja(const Directory& directory, std::string_view file, const std::function<void(const NinjaEdge&)>& visit);

}  // namespace linkclash::buildtree
