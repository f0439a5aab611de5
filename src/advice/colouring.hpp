// Splits the items of a conflict graph into as few groups as can be found.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace linkclash::advice {

using Members = std::vector<std::size_t>;

/// No group holds both items of a conflict, and `accepts` is true of each. A single item always makes a group.
/// The result is the least possible unless the search for it grows too long; then it is the best found.
std::vector<Members> colour(std::size_t count, const std::vector<std::pair<std::size_t, std::size_t>>& conflicts,
                            const std::function<bool(const Members&)>& accepts);

}  // namespace linkclash::advice
