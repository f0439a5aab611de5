// Internal. Users' own rules: the [[policy]] tables of a configuration.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"
#include "linkclash/policy/config.hpp"

namespace linkclash::policy {

/// Throws Error with the place and nearest match of a library that is neither known nor a file name.
void check_library_names(const std::vector<Demand>& demands, const ruleset::RuleSet& rules);
/// Call it after the audit, which finds the system libraries that the target loads.
std::vector<Finding> enforce(const std::vector<Demand>& demands, const facts::Context& context);

}  // namespace linkclash::policy
