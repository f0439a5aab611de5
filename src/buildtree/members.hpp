// Internal. The object files in a static library.
#pragma once

#include <string>
#include <vector>

#include "linkclash/buildtree/build_tree.hpp"

namespace linkclash::buildtree {

/// `maker` is the target that built the archive, or null. Throws Error with the cause.
std::vector<Member> read_members(const source::Tree& tree, const std::string& archive, const Target* maker);

}  // namespace linkclash::buildtree
