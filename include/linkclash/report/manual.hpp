// Internal. The rules' own manual: `rules`, `explain` and the rule reference.
#pragma once

#include <string>

#include "linkclash/report/page.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::report {

std::string rules_text(const ruleset::RuleSet& rules, const Style& style);
std::string rules_json(const ruleset::RuleSet& rules);
/// docs/rules.md
std::string rules_markdown(const ruleset::RuleSet& rules);
std::string explanation(const ruleset::Rule& rule, const Style& style);

}  // namespace linkclash::report
