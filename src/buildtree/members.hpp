// Internal. The object files in a static library.
#pragma once

#include <string>
#include <vector>

#include "linkclash/buildtree/build_tree.hpp"

namespace linkclash::buildtree {

/// `maker` is the target that built the archive, or null. Throws Error with the cause.
std::vector<Member> read_members(const source::Tree& tree, const std::string& archive, const Product* maker);

/// False for null, and for an object that holds only GCC's intermediate code.
bool has_symbols(const binary::Object* object);

}  // namespace linkclash::buildtree
