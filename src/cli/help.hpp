// What the commands' descriptions become.
#pragma once

#include "command.hpp"

namespace linkclash::cli {

std::string program_help(const std::vector<Command>& commands, report::Style style);
std::string command_help(const Command& command, report::Style style);
std::string man_page(const std::vector<Command>& commands);
/// docs/commands.md
std::string command_reference(const std::vector<Command>& commands);

std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);
std::string fish_completion(const std::vector<Command>& commands);

}  // namespace linkclash::cli
