// Internal. Applies a configuration's choice of rules, its severities and its ignores to a report.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "linkclash/policy/config.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::policy {

class Filter {
 public:
  /// Throws Error with the place and nearest match of an unknown rule. `today` is YYYY-MM-DD.
  Filter(const Config& config, const ruleset::RuleSet& rules, std::string today);

  void apply(Report& report);
  /// Adds a finding for each ignore that has expired, or that no call of `apply` has used.
  void report_stale_ignores(Report& report) const;

 private:
  enum class Choice : std::uint8_t { selected, unselected, ignored };
  struct Entry {
    Ignore ignore;
    std::vector<std::string> rules;  ///< With families spelled out.
    bool used = false;
  };

  [[nodiscard]] Choice choice(const std::string& rule) const;
  [[nodiscard]] bool expired(const Entry& entry) const;
  void regrade(Finding& finding) const;
  bool ignores(const Finding& finding);

  const ruleset::RuleSet& rules_;
  std::string today_;
  std::map<std::string, Choice> choices_;
  std::map<std::string, Severity> severities_;
  std::vector<Entry> entries_;
};

/// Puts each finding before the first milder one. Sorting would undo the audit's order, in which the findings of a
/// wheel that the user named come first.
void insert_by_severity(Report& report, std::vector<Finding> findings);
/// The local date, as YYYY-MM-DD.
std::string today();
/// The rule of this id, in any letter case. Throws Error with the nearest match.
const ruleset::Rule& rule_named(const ruleset::RuleSet& rules, std::string_view name);

}  // namespace linkclash::policy
