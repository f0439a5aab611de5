// Findings that come from the configuration or from a comparison, and not from a check.
#pragma once

#include <string>

#include "linkclash/check/hazard.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::policy {

/// Proven and reached at load, since no code has to run for a policy to be broken. `cause` makes the fingerprint.
check::Hazard new_breach(std::string rule, std::string cause);
/// With its rule's severity and fix.
Finding finding_for(const ruleset::RuleSet& rules, check::Hazard breach);

}  // namespace linkclash::policy
