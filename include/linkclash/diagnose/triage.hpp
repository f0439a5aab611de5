// Internal. Ties a log to the findings that explain it.
#pragma once

#include <string>
#include <vector>

#include "linkclash/diagnose/crash_log.hpp"
#include "linkclash/diagnose/suspect.hpp"

namespace linkclash::diagnose {

struct Explanation {
  Finding finding;
  Confidence fit = Confidence::low;  ///< How firmly the log points at it.
  std::vector<std::string> reasons;
};

struct Triage {
  CrashLog log;
  std::vector<Explanation> explanations;  ///< Best first.
  std::vector<Finding> not_ruled_out;     ///< Nothing ties them to this failure, or shows that they are innocent.
  std::vector<std::string> ruled_out;
  std::vector<std::string> next_steps;
};

struct Searched {
  bool target = true;    ///< An environment was audited.
  bool sources = false;  ///< So was the user's code.
};

Triage triage(CrashLog log, const std::vector<Suspect>& suspects, Searched searched);

}  // namespace linkclash::diagnose
