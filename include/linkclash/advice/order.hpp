// Internal. One import order that satisfies every finding, or why there is none.
#pragma once

#include <string>
#include <vector>

#include "linkclash/grade/trials.hpp"

namespace linkclash::advice {

/// `first` must be imported before `second`.
struct Constraint {
  std::string first;
  std::string second;
  std::string rule;
  std::string message;
};

struct ImportOrder {
  std::vector<std::string> modules;  ///< Empty when no order is safe.
  std::vector<Constraint> constraints;
  std::vector<Constraint> cycle;     ///< Constraints that cannot all hold.
  std::vector<Finding> unavoidable;  ///< Errors that every order of these modules meets.

  [[nodiscard]] bool exists() const { return cycle.empty() && unavoidable.empty(); }
};

/// Orders `modules`, moving as few as it can. With none given, it orders those that some finding constrains.
ImportOrder safe_order(grade::Trials& trials, const grade::Drafts& findings, const std::vector<std::string>& modules);

}  // namespace linkclash::advice
