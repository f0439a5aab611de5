// Internal. The whole run.
#pragma once

#include <memory>
#include <vector>

#include "linkclash/audit/subject.hpp"

namespace linkclash::audit {

class Audit {
 public:
  /// Loads the rules. `installed` stands in for the targets, and must outlive the run.
  explicit Audit(Options options, binary::Reader reader = binary::Reader::mapped,
                 const manifest::Installation* installed = nullptr);

  /// Takes each environment through the pipeline, and keeps them all. Throws Error when no audit can be done.
  void run(check::Checks checks = check::all_checks());
  /// The same in bounded memory: each environment is freed once `visit` has seen it. Gives what `report` would.
  Report run_singly(const std::function<void(const Subject&)>& visit);

  [[nodiscard]] const ruleset::RuleSet& rules() const { return rules_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Subject>>& subjects() const { return subjects_; }
  /// After `run`: every finding, before any configuration or baseline is applied.
  [[nodiscard]] Report report() const;

 private:
  void examine(Subject& subject, check::Checks checks) const;

  Options options_;
  binary::Reader reader_;
  const manifest::Installation* installed_;
  ruleset::RuleSet rules_;
  std::vector<std::unique_ptr<Subject>> subjects_;
  std::unique_ptr<Subject> last_;  ///< Of `run_singly`. A program that is about to end need not free it.
};

}  // namespace linkclash::audit
