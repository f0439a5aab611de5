// Starts the target's programs under the loader's trace.
#pragma once

#include <map>

#include "linkclash/diagnose/confirm.hpp"
#include "linkclash/diagnose/crash_log.hpp"
#include "trace.hpp"

namespace linkclash::diagnose {

struct Program {
  std::vector<std::string> words;      ///< None when there is no way to run it.
  std::vector<std::string> variables;  ///< KEY=VALUE
  bool is_users = false;               ///< It runs in the current folder, and not in an empty one.
};

struct Outcome {
  Run run;
  CrashLog log;
  std::vector<Trace> traces;  ///< One for each program that was started; none where the loader writes no trace.

  [[nodiscard]] bool failed() const { return run.ending.status != 0; }
};

class Launcher {
 public:
  Launcher(const loader::Catalog& catalog, const std::vector<Suspect>& suspects, const Patterns& patterns,
           const Trial& trial);

  /// Takes these steps, and no more.
  [[nodiscard]] Program program_for(const std::vector<Step>& steps) const;
  /// The user's program. Only a Python file can take steps first.
  [[nodiscard]] Program users_program(const std::vector<Step>& first = {}) const;
  /// Findings often share a program, which is run once.
  const Outcome& run(const Program& program);

 private:
  [[nodiscard]] std::string command_line(const Program& program) const;
  [[nodiscard]] Outcome launch(const Program& program) const;

  const Patterns& patterns_;
  const Trial& trial_;
  std::string python_;
  std::vector<std::string> variables_;
  std::set<std::string, std::less<>> symbols_;
  std::map<std::string, Outcome> outcomes_;
};

}  // namespace linkclash::diagnose
