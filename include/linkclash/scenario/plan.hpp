// Internal. Chooses the processes worth simulating, so that the work grows with what is contested and not with the
// number of ways to order the packages.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"
#include "linkclash/scenario/contests.hpp"

namespace linkclash::scenario {

/// Each entry alone, then both orders of each two that can affect each other, then the longer orders in which a third
/// can change the outcome. It does not depend on the order in which the contests were named.
std::vector<Order> plan(const facts::Context& context, const Contests& contests);

}  // namespace linkclash::scenario
