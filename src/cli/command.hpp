// A command as plain data. The parser, --help, the man page, the completions and docs/commands.md all come from it.
//
// To add one, write commands/NAME.cpp with `Command NAME_command()`, and name it in commands.cpp.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "linkclash/report/page.hpp"

namespace linkclash::cli {

enum ExitStatus : std::uint8_t { passed = 0, found = 1, failed = 2 };

struct Option {
  std::string name;   ///< "--format", or "TARGET" for an argument.
  std::string value;  ///< What help calls its value: "FORMAT". Empty for a switch or an argument.
  std::string help;
  /// A list takes one value each time its option is given. What a text holds beforehand is its default.
  std::variant<bool*, std::string*, std::vector<std::string>*> into;
  std::vector<std::string> choices;
  char letter = 0;
  bool required = false;
  bool commas = false;  ///< A list's values may also be joined by commas.
  std::string group = "Options";

  [[nodiscard]] bool is_argument() const { return !name.starts_with('-'); }
  [[nodiscard]] bool is_list() const { return std::holds_alternative<std::vector<std::string>*>(into); }
};

struct Example {
  std::string arguments;  ///< What follows "linkclash".
  std::string purpose;
};

struct Command {
  std::string name;
  std::string summary;                   ///< One line, with no full stop. Empty for a hidden command.
  std::vector<std::string> description;  ///< Paragraphs.
  std::vector<Option> options;
  std::vector<Example> examples;
  /// Gives the exit status, or throws Error. It owns what `options` point to.
  std::function<int(const report::Style&)> run;
};

/// The flags that every command takes.
struct GeneralFlags {
  bool verbose = false;
  std::string colour = "auto";
  std::string jobs;
  bool timings = false;
};

/// In the order of --help, each with the options of `general`.
std::vector<Command> all_commands(GeneralFlags& general);

/// The first format is the default.
Option format_option(std::string& into, std::vector<std::string> formats);
/// Its values may be joined by commas.
Option list_option(std::string name, std::string value, std::string help, std::vector<std::string>& into);
/// A whole number from 1 up. Throws Error that names the flag.
std::uint64_t parse_count(std::string_view flag, std::string_view text);

}  // namespace linkclash::cli
