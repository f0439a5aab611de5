// The only file that includes CLI11, which is slow to compile.
#include "parser.hpp"

#include <CLI/CLI.hpp>

#include "linkclash/base/error.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::cli {
namespace {

void store(const Option& option, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    if (!option.choices.empty() && !has(option.choices, value)) {
      fail(option.name, " cannot be '", value, "'; use one of ", join(option.choices, ", "));
    }
    // An unset shell variable must not quietly become the default target, or no baseline.
    if (value.empty()) fail(option.name, " is empty");
    if (!option.is_list()) {
      *std::get<std::string*>(option.into) = value;
      continue;
    }
    std::vector<std::string>& list = *std::get<std::vector<std::string>*>(option.into);
    if (!option.commas) {
      list.push_back(value);
      continue;
    }
    for (const std::string_view item : split(value, ',')) {
      if (!trim(item).empty()) list.emplace_back(trim(item));
    }
  }
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = option.letter != 0 ? concat('-', option.letter, ',', option.name) : option.name;
  if (std::holds_alternative<bool*>(option.into)) return app.add_flag(names)->disable_flag_override();
  CLI::Option* declared = app.add_option(names)->take_all();
  // CLI11 reads an option with no limit on its values as one that takes all the words after it.
  if (option.is_argument() && option.is_list()) declared->expected(1, -1)->allow_extra_args();
  return declared;
}

[[noreturn]] void refuse_extra(const Command& command, const std::string& word) {
  if (!word.starts_with('-')) fail("unexpected argument '", word, "'");
  std::vector<std::string_view> names;
  for (const Option& option : command.options) names.emplace_back(option.name);
  const std::string name = word.substr(0, word.find('='));
  fail("unknown option '", name, "'", ruleset::did_you_mean(name, names));
}

}  // namespace

bool parse_arguments(const Command& command, std::vector<std::string> arguments) {
  CLI::App app;
  app.allow_extras();
  std::vector<CLI::Option*> declared;
  for (const Option& option : command.options) declared.push_back(declare(app, option));
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ParseError& error) {
    fail(replace_all(error.what(), "1 required  missing", "a value is missing"));
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") refuse_extra(command, word);
  }
  for (std::size_t at = 0; at < declared.size(); ++at) {
    const Option& option = command.options[at];
    if (declared[at]->count() == 0) {
      if (option.required) fail(option.name, " is required");
    } else if (bool* const* flag = std::get_if<bool*>(&option.into)) {
      **flag = true;
    } else {
      store(option, declared[at]->results());
    }
  }
  return true;
}

}  // namespace linkclash::cli
