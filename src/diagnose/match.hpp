// How well one finding explains a log.
#pragma once

#include <optional>

#include "linkclash/diagnose/crash_log.hpp"
#include "linkclash/diagnose/suspect.hpp"

namespace linkclash::diagnose {

struct Match {
  Confidence fit = Confidence::low;  ///< High when the log has a message that only such a finding causes.
  int score = 0;                     ///< Orders the matches of one fit.
  std::vector<std::string> reasons;

  [[nodiscard]] bool beats(const Match& other) const {
    return fit != other.fit ? fit > other.fit : score > other.score;
  }
};

/// The rules that can cause a clue in this log, the likeliest first.
std::vector<std::string> rules_behind(const CrashLog& log, const Clue& clue);
/// Nothing unless some clue fits the finding's rule, and the rest of what its signature needs holds too.
std::optional<Match> match(const CrashLog& log, const Suspect& suspect, Use use);

}  // namespace linkclash::diagnose
