#include "breach.hpp"

#include "linkclash/base/error.hpp"
#include "linkclash/grade/draft.hpp"

namespace linkclash::policy {

check::Hazard new_breach(std::string rule, std::string cause) {
  return {std::move(rule), check::Conflict::proven, check::Reach::at_load, std::move(cause)};
}

Finding finding_for(const ruleset::RuleSet& rules, check::Hazard breach) {
  const ruleset::Rule* manual = rules.find_rule(breach.rule);
  if (manual == nullptr) fail("the rule set has no ", breach.rule);
  breach.fix = replace_all(trim(manual->fix), "\n", " ");
  return grade::finding_of(std::move(breach), manual->severity);
}

}  // namespace linkclash::policy
