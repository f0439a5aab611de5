// Standard output and standard error.
#pragma once

#include <string_view>

#include "command.hpp"

namespace linkclash::cli {

/// Makes a closed pipe harmless, and shows each stage on standard error when that is a terminal.
void set_up_terminal();
report::Style output_style(const GeneralFlags& flags);

/// A reader that has gone, as `head` does, is no error: the exit status still tells the outcome. A full disk is.
void print(std::string_view text);
/// One line on standard error, such as "error: ...".
void tell(Severity severity, std::string_view message);
void print_timings(double total_seconds);
void clear_progress();

}  // namespace linkclash::cli
