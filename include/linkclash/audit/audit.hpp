// Internal. The whole run.
#pragma once

#include <memory>
#include <vector>

#include "linkclash/audit/subject.hpp"

namespace linkclash::audit {

class Audit {
 public:
  /// Opens the targets and reads their headers. Throws Error when no audit can be done.
  explicit Audit(Options options, binary::Reader reader = binary::Reader::mapped,
                 const manifest::Installation* installed = nullptr);

  /// Takes each environment through the rest of the pipeline.
  void run(check::Checks checks = check::all_checks());

  [[nodiscard]] const ruleset::RuleSet& rules() const { return rules_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Subject>>& subjects() const { return subjects_; }
  /// After `run`: every finding, before any configuration or baseline is applied.
  [[nodiscard]] Report report() const;

 private:
  Options options_;
  ruleset::RuleSet rules_;
  std::vector<std::unique_ptr<Subject>> subjects_;
};

}  // namespace linkclash::audit
