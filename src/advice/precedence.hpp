// A topological sort that moves as little as it can, or the cycle that forbids one.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace linkclash::advice {

struct Sorted {
  std::vector<std::size_t> order;  ///< Meaningless when there is a cycle.
  std::vector<std::size_t> cycle;  ///< Each must come before the next, and the last before the first.
};

/// Sorts the numbers below `count`, so that in each pair the first comes before the second.
Sorted sort_by_precedence(std::size_t count, const std::vector<std::pair<std::size_t, std::size_t>>& pairs);

}  // namespace linkclash::advice
