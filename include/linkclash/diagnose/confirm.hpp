// Internal. Tests findings by running the target's code. Nothing else in linkclash runs any.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linkclash/base/subprocess.hpp"
#include "linkclash/diagnose/patterns.hpp"
#include "linkclash/diagnose/suspect.hpp"

namespace linkclash::loader {
class Catalog;
}

namespace linkclash::diagnose {

enum class Verdict : std::uint8_t {
  reproduced,
  bound,  ///< The loader did what the finding says, but no failure came of it.
  not_reproduced,
  not_run,
};

struct Run {
  std::string purpose;  ///< "bad order", "safe order", "your program"
  std::string command;  ///< For a shell.
  Ending ending;
  std::vector<std::string> output;  ///< The lines that matter.
};

struct Confirmation {
  Finding finding;
  Verdict verdict = Verdict::not_run;
  std::vector<std::string> reasons;
  std::vector<Run> runs;
  std::vector<std::string> reproducer;  ///< Lines for a shell.
};

struct Trial {
  std::string script;   ///< The user's Python file, or
  std::string command;  ///< the user's command line. With neither, each finding's orders are run.
  unsigned seconds = 0;
  Options options;
};

/// "exited with status 1", "was killed by SIGSEGV"
std::string describe(Ending ending);
/// Why this machine cannot run the target; empty when it can.
std::string why_not_runnable(const loader::Catalog& catalog);
/// One for each suspect, those that were reproduced first. Throws Error when the user's command cannot be started.
std::vector<Confirmation> confirm(const loader::Catalog& catalog, const std::vector<Suspect>& suspects,
                                  const Patterns& patterns, const Trial& trial);

}  // namespace linkclash::diagnose
