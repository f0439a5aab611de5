// Internal. The files that each compilation read, from a compiler's dependency file or Ninja's log of them.
#pragma once

#include <string_view>
#include <vector>

#include "linkclash/base/name.hpp"

namespace linkclash::buildtree {

struct Dependencies {
  Name output;
  std::vector<Name> files;
};

/// The rules of a Makefile fragment, as -MD writes them: one for each output that has prerequisites.
std::vector<Dependencies> parse_dependency_file(std::string_view text);
/// The latest record for each output in .ninja_deps. Throws Error with the cause.
std::vector<Dependencies> parse_ninja_deps(std::string_view content);

}  // namespace linkclash::buildtree
