// Internal. Object files of a build that call each other, and were compiled with options that change a layout.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct FlagSide {
  const buildtree::Product* target = nullptr;
  std::string object;
  std::string option;  ///< Empty for the default.
};

struct FlagMismatch {
  const ruleset::LayoutFlag* flag = nullptr;
  FlagSide caller;
  FlagSide callee;
  Name function;
};

/// One for each flag and each two targets; the callee's may be the caller's own.
std::vector<FlagMismatch> flag_mismatches(const Context& context);

}  // namespace linkclash::facts
