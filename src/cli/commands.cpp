#include "command.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::cli {

Command scan_command();
Command pin_command();
Command order_command();
Command isolate_command();
Command triage_command();
Command confirm_command();
Command simulate_command();
Command diff_command();
Command inventory_command();
Command graph_command();
Command tree_command();
Command why_command();
Command rules_command();
Command explain_command();
Command generate_command();

namespace {

void add_general_options(Command& command, GeneralFlags& flags) {
  std::vector<Option> options = {
      {.name = "--verbose", .help = "Show notes, and lists in full", .into = &flags.verbose, .letter = 'v'},
      {"--color", "WHEN", "When to colour the text", &flags.colour, {"auto", "always", "never"}},
      {.name = "--jobs",
       .value = "N",
       .help = "How many threads to use (default: one for each core)",
       .into = &flags.jobs,
       .letter = 'j'},
      {"--timings", "", "Print each stage's time to standard error", &flags.timings},
  };
  for (Option& option : options) {
    option.group = "General";
    command.options.push_back(std::move(option));
  }
}

}  // namespace

std::vector<Command> all_commands(GeneralFlags& general) {
  std::vector<Command> commands;
  for (const auto make : {
           scan_command,
           pin_command,
           order_command,
           isolate_command,
           triage_command,
           confirm_command,
           simulate_command,
           diff_command,
           inventory_command,
           graph_command,
           tree_command,
           why_command,
           rules_command,
           explain_command,
           generate_command,
       }) {
    add_general_options(commands.emplace_back(make()), general);
  }
  return commands;
}

Option format_option(std::string& into, std::vector<std::string> formats) {
  into = formats.front();
  return {"--format", "FORMAT", "What to print", &into, std::move(formats), 'f'};
}

Option list_option(std::string name, std::string value, std::string help, std::vector<std::string>& into) {
  return {.name = std::move(name), .value = std::move(value), .help = std::move(help), .into = &into, .commas = true};
}

std::uint64_t parse_count(std::string_view flag, std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < 1) fail(flag, " takes a whole number from 1 up, not '", text, "'");
  return *number;
}

}  // namespace linkclash::cli
