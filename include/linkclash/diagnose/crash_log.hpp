// Internal. What the output of a failed run says.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/diagnose/patterns.hpp"

namespace linkclash::diagnose {

struct Mention {
  Capture kind = Capture::word;
  std::string text;
};

/// A message that a signature recognises.
struct Clue {
  const Signature* signature = nullptr;
  std::size_t line = 0;  ///< From 1.
  std::string text;      ///< The whole line, without its timestamp and colours.
  std::vector<Mention> mentions;
};

struct Frame {
  std::string file;
  std::string symbol;
};

struct Stack {
  StackStyle style = StackStyle::python;
  std::size_t first_line = 0;
  std::size_t last_line = 0;
  std::vector<Frame> frames;  ///< Innermost first.
};

struct CrashLog {
  std::vector<Clue> clues;           ///< In the order of the log.
  std::vector<Stack> stacks;         ///< Likewise. Those of other threads are left out.
  std::vector<std::string> modules;  ///< The extension modules that faulthandler lists.
  std::string last_test;             ///< The last test id or test file before the first sign of death.
  std::string alibi;                 ///< Why the crash is the program's own doing, when the log shows that.
  std::vector<std::string> gaps;     ///< Where a limit stopped the reading.
};

/// Takes any bytes, and refuses none. The result points into `patterns`.
CrashLog read_log(std::string_view text, const Patterns& patterns);
/// The same with the built-in patterns.
CrashLog read_log(std::string_view text);

}  // namespace linkclash::diagnose
