// Internal. Runs another program to its end.
#pragma once

#include <string>
#include <vector>

namespace linkclash {

/// What a shell exits with when it cannot find a program.
constexpr int not_found_status = 127;

struct Ending {
  int status = 0;  ///< After a signal, 128 and its number, as in a shell.
  int signal = 0;
  bool timed_out = false;

  friend bool operator==(Ending, Ending) = default;
};

/// Its input is empty, and its output goes to these descriptors. With a limit in `seconds`, nothing that it starts
/// outlives it, and an interrupt ends it and throws Error.
Ending run_program(std::vector<std::string> command, int output, int errors, unsigned seconds = 0);

}  // namespace linkclash
