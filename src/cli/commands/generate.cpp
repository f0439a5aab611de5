// The hidden command behind the installed man page and completions, and the generated pages of docs/.
#include <memory>

#include "../help.hpp"
#include "../terminal.hpp"
#include "linkclash/report/manual.hpp"

namespace linkclash::cli {
namespace {

std::string generate(const std::string& what) {
  GeneralFlags general;
  const std::vector<Command> commands = all_commands(general);
  if (what == "man") return man_page(commands);
  if (what == "bash") return bash_completion(commands);
  if (what == "zsh") return zsh_completion(commands);
  if (what == "fish") return fish_completion(commands);
  return what == "commands.md" ? command_reference(commands) : report::rules_markdown(ruleset::load_rules({}));
}

}  // namespace

Command generate_command() {
  const auto what = std::make_shared<std::string>();
  return {
      .name = "generate",
      .options = {{.name = "WHAT",
                   .help = "The file to print",
                   .into = what.get(),
                   .choices = {"man", "bash", "zsh", "fish", "commands.md", "rules.md"},
                   .required = true}},
      .run =
          [what](const report::Style&) {
            print(generate(*what));
            return passed;
          },
  };
}

}  // namespace linkclash::cli
