// From the command line to a command.
#pragma once

#include "command.hpp"

namespace linkclash::cli {

/// Stores the values of `arguments`, which follow the command's name, through its options. Gives false when they ask
/// for help instead. Throws Error for a mistake.
bool parse_arguments(const Command& command, std::vector<std::string> arguments);

}  // namespace linkclash::cli
