// Internal. The libraries in a set of files: known ones by signature, and others by the definitions that files share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "linkclash/buildtree/build_tree.hpp"
#include "linkclash/component/components.hpp"

namespace linkclash::component {

struct Holder {
  std::size_t file = 0;  ///< Its place among the objects that were given.
  std::string version;
  bool is_static = true;
  bool exported = false;
};

/// One library, and the files that hold a copy of it.
struct Holding {
  std::string name;
  const ruleset::Library* library = nullptr;  ///< Null for one with no signature.
  std::vector<Holder> holders;                ///< In the order of the files.
  std::vector<Name> symbols;  ///< Sorted. Its markers, or with no signature the definitions that the holders share.
};

/// Where to look for libraries with no signature. Symbol tables cost time, and say less the more files there are.
enum class Depth : std::uint8_t { exports, symbol_tables };

/// Sorted by name. A library with no signature is named after its archive in `build`, or else its namespace or prefix.
std::vector<Holding> take_inventory(std::span<const binary::Object* const> objects, const Components& components,
                                    const buildtree::BuildTree& build, Depth depth);

}  // namespace linkclash::component
