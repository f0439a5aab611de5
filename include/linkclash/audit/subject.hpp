// Internal. One environment under audit. Each stage runs when it is first asked for, so a command pays only for
// those that it uses.
#pragma once

#include <memory>
#include <vector>

#include "linkclash/check/checker.hpp"
#include "linkclash/linkclash.hpp"

namespace linkclash::audit {

class Subject {
 public:
  Subject(environment::Environment environment, const Options& options, const ruleset::RuleSet& rules,
          binary::Reader reader);
  ~Subject();

  [[nodiscard]] const environment::Environment& environment() const;
  const loader::Catalog& catalog();
  const component::Components& components();
  process::Simulator& simulator();
  const check::Context& context();
  check::Checker& checker();
  /// One for each Python file and notebook under Options::sources.
  std::vector<const process::Entry*> scripts();

  Summary summary();
  std::vector<Component> inventory();

 private:
  const std::vector<component::Holding>& holdings();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::audit
