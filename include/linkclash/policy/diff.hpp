// Internal. What changed between two audits.
#pragma once

#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::policy {

struct Change {
  Component before;
  Component after;
};

struct Difference {
  /// The new findings and the drift, the new side's components, and what either side could not read.
  Report report;
  std::vector<Finding> fixed;
  std::vector<Component> added;
  std::vector<Component> removed;
  std::vector<Change> changed;  ///< In version.
};

/// The findings that `known` lacks, or holds only at a lower severity. Any fingerprint, former ones too, identifies
/// one.
std::vector<Finding> new_findings(const std::vector<Finding>& findings, const std::vector<Finding>& known);
Difference compare(const Report& before, const Report& after, const ruleset::RuleSet& rules);

}  // namespace linkclash::policy
