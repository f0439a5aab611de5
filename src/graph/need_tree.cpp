#include "linkclash/graph/need_tree.hpp"

namespace linkclash::graph {

std::vector<Branch> need_tree(const loader::Catalog& catalog, const loader::File& file) {
  const loader::LinkMap map = loader::load_alone(catalog, file);
  std::vector<bool> expanded(static_cast<std::size_t>(map.size()));
  std::vector<Branch> branches;
  std::vector<std::pair<loader::Index, std::size_t>> stack{{0, 0}};
  while (!stack.empty()) {
    const auto [index, position] = stack.back();
    const loader::Loaded& parent = map[index];
    if (position == parent.needs.size()) {
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    const loader::Resolution& need = parent.needs[position];
    // An object is expanded under the one that brought it, whose search path its own needs may depend on.
    const bool found = need.index != loader::none;
    const bool expands = found && map[need.index].parent == index && !expanded[need.index];
    branches.push_back({.depth = static_cast<int>(stack.size()),
                        .need = need,
                        .last = position + 1 == parent.needs.size(),
                        .repeated = found && !expands && !map[need.index].needs.empty(),
                        .optional = parent.file->object->header().needs[position].weak});
    if (!expands) continue;
    expanded[need.index] = true;
    stack.emplace_back(need.index, 0);
  }
  return branches;
}

}  // namespace linkclash::graph
