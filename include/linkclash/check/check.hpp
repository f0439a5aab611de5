// Internal. A check is one file of src/check/rules/, which the build registers by its name: some_rule.cpp defines
//
//   extern const Check some_rule = {.inspect = inspect};
//
// in this namespace, and rules/checks/some-rule.toml holds its manual. A check keeps nothing between calls, so the
// order of the checks cannot matter; what is costly to work out is a function of the facts stage.
#pragma once

#include <span>

#include "linkclash/check/hazard.hpp"
#include "linkclash/scenario/contests.hpp"

namespace linkclash::check {

using scenario::Contests;

/// Each part may be null.
struct Check {
  /// Reports what the files show, whatever the order of imports.
  void (*audit)(const Context& context, Hazards& hazards) = nullptr;
  /// Names entries to simulate together. A global file, and one whose references it can capture, need no naming.
  void (*contest)(const Context& context, Contests& contests) = nullptr;
  /// Reports what goes wrong in one process. It is called for every scenario, so it must be quick.
  void (*inspect)(const Context& context, const process::Process& process, Hazards& hazards) = nullptr;
};

using Checks = std::span<const Check* const>;

Checks all_checks();

/// Each of these runs one part of every check. The result does not depend on the order of `checks`.
Hazards audit(const Context& context, Checks checks);
Contests contests(const Context& context, Checks checks);
Hazards inspect(const Context& context, Checks checks, const process::Process& process);

}  // namespace linkclash::check
