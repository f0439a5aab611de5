// Internal. Compares what many scenarios show, and makes of it one finding for each cause, with its orders.
#pragma once

#include <span>

#include "linkclash/grade/trials.hpp"

namespace linkclash::advice {

/// Shorter scenarios must come first.
grade::Drafts findings_with_orders(grade::Trials& trials, std::span<const scenario::Order> scenarios);

}  // namespace linkclash::advice
