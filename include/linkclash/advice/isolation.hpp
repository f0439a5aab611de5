// Internal. The fewest groups of test files that can each share a process.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "linkclash/grade/trials.hpp"

namespace linkclash::advice {

struct TestGroup {
  std::vector<std::string> files;  ///< In an order that is safe to collect and run them in.
  bool order_matters = false;
  /// Modules that make any order of the files safe when they are imported first. Empty when none are known to.
  std::vector<std::string> import_first;
};

struct TestConflict {
  enum class Remedy : std::uint8_t {
    order,     ///< `files` before `others`.
    separate,  ///< `files` and `others` in different processes.
    none,      ///< Each of `files` conflicts with itself.
  };

  Remedy remedy = Remedy::separate;
  std::vector<std::string> files;
  std::vector<std::string> others;
  Finding finding;
};

struct Isolation {
  std::vector<TestGroup> groups;
  std::vector<TestConflict> conflicts;
};

/// Only errors keep files apart.
Isolation isolate(grade::Trials& trials, const grade::Drafts& findings, std::span<const process::Entry* const> tests);

}  // namespace linkclash::advice
