// Internal. The whole run.
#pragma once

#include <memory>
#include <vector>

#include "linkclash/audit/subject.hpp"

namespace linkclash::audit {

class Audit {
 public:
  /// Opens the targets. Throws Error when no audit can be done.
  explicit Audit(Options options, binary::Reader reader = binary::Reader::mapped);

  [[nodiscard]] const ruleset::RuleSet& rules() const { return rules_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Subject>>& subjects() const { return subjects_; }

  /// Every finding, before any configuration or baseline is applied.
  Report report();

 private:
  Options options_;
  ruleset::RuleSet rules_;
  std::vector<std::unique_ptr<Subject>> subjects_;
};

}  // namespace linkclash::audit
