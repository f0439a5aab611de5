#include "help.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::cli {
namespace {

std::vector<const Command*> visible(const std::vector<Command>& commands) {
  std::vector<const Command*> result;
  for (const Command& command : commands) {
    if (!command.summary.empty()) result.push_back(&command);
  }
  return result;
}

/// All three shells read this form.
std::string single_quoted(std::string_view text) { return concat('\'', replace_all(text, "'", "'\\''"), '\''); }

std::string bash_case(const Command& command) {
  std::string text = concat("    ", command.name, ")\n      [[ $word == -* ]] && words='--help");
  std::string choices;
  for (const Option& option : command.options) {
    if (option.is_argument()) continue;
    text += concat(' ', option.name);
    if (option.choices.empty()) continue;
    choices += concat("        ", option.name, option.letter != 0 ? concat("|-", option.letter) : "",
                      ") words=", single_quoted(join(option.choices, " ")), " ;;\n");
  }
  return concat(text, "'\n      case $previous in\n", choices, "      esac ;;\n");
}

std::string zsh_option(const Option& option) {
  const std::string values = option.choices.empty() ? "_files" : concat('(', join(option.choices, " "), ')');
  const std::string_view repeated = option.is_list() ? "*" : "";
  if (option.is_argument()) return single_quoted(concat(repeated, ':', option.name, ':', values));
  const std::string help = replace_all(replace_all(option.help, "]", "\\]"), ":", "\\:");
  if (option.value.empty()) return single_quoted(concat(option.name, '[', help, ']'));
  return single_quoted(
      concat(repeated, option.name, "=[", help, "]:", replace_all(option.value, ":", "\\:"), ':', values));
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command* command : visible(commands)) {
    names += command->name + ' ';
    cases += bash_case(*command);
  }
  return concat("_linkclash() {\n  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n",
                "  case ${COMP_WORDS[1]} in\n", cases, "  esac\n  [[ $COMP_CWORD == 1 ]] && words='", names,
                "--help --version'\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\n",
                "complete -o default -F _linkclash linkclash\n");
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command* command : visible(commands)) {
    names += concat("    ", single_quoted(concat(command->name, ':', command->summary)), '\n');
    cases += concat("  ", command->name, ")\n    _arguments");
    for (const Option& option : command->options) cases += concat(" \\\n      ", zsh_option(option));
    cases += " ;;\n";
  }
  return concat("#compdef linkclash\n\nif (( CURRENT == 2 )); then\n  local -a names=(\n", names,
                "  )\n  _describe command names\n  return\nfi\nshift words\n(( CURRENT-- ))\ncase $words[1] in\n",
                cases, "esac\n");
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string text;
  for (const Command* command : visible(commands)) {
    text += concat("complete -c linkclash -f -n __fish_use_subcommand -a ", command->name, " -d ",
                   single_quoted(command->summary), '\n');
    for (const Option& option : command->options) {
      if (option.is_argument()) continue;
      text += concat("complete -c linkclash -n '__fish_seen_subcommand_from ", command->name, "' -l ",
                     option.name.substr(2));
      if (option.letter != 0) text += concat(" -s ", option.letter);
      if (!option.value.empty())
        text += option.choices.empty() ? " -r" : " -x -a " + single_quoted(join(option.choices, " "));
      text += concat(" -d ", single_quoted(option.help), '\n');
    }
  }
  return text;
}

}  // namespace linkclash::cli
