// Internal. One file's needs as a tree, with how each was found.
#pragma once

#include <vector>

#include "linkclash/loader/link_map.hpp"

namespace linkclash::graph {

struct Branch {
  int depth = 1;  ///< 1 for the file's own needs.
  loader::Resolution need;
  bool last = false;      ///< Of its parent's needs.
  bool repeated = false;  ///< Its own needs are listed elsewhere, under the file that brought it.
  bool optional = false;  ///< A weak need: the loader goes on without it.
};

/// In the order that the lines are printed. loader::how_found(need) words each.
std::vector<Branch> need_tree(const loader::Catalog& catalog, const loader::File& file);

}  // namespace linkclash::graph
