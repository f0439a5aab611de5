#include "help.hpp"

#include "linkclash/base/text.hpp"
#include "linkclash/report/wording.hpp"

namespace linkclash::cli {
namespace {

using report::Page;
using report::Row;
using report::Tone;

constexpr std::string_view purpose = "find the native libraries that will clash in one process";
constexpr std::string_view about =
    "linkclash reads the ELF and Mach-O files in a Python environment, wheel, build tree or container image, and "
    "says what will break when they meet in one process, in which import order, and how to fix it.";
constexpr std::string_view statuses =
    "0 when nothing reaches --fail-on; 1 when a finding does; 2 when the audit could not be done, or found nothing "
    "but is incomplete.";

std::string usage(const Command& command) {
  std::string text = concat("linkclash ", command.name, " [OPTIONS]");
  for (const Option& option : command.options) {
    if (option.is_argument()) {
      const std::string name = option.name + (option.is_list() ? "..." : "");
      text += option.required ? concat(' ', name) : concat(" [", name, ']');
    } else if (option.required) {
      text += concat(' ', option.name, ' ', option.value);
    }
  }
  return text;
}

std::string spelling(const Option& option) {
  return concat(option.letter != 0 ? concat('-', option.letter, ", ") : "", option.name,
                option.value.empty() ? "" : " ", option.value);
}

std::string meaning(const Option& option) {
  std::string text = option.help;
  if (!option.choices.empty()) text += concat(": ", join(option.choices, ", "));
  std::string* const* preset = std::get_if<std::string*>(&option.into);
  if (preset != nullptr && !(*preset)->empty()) text += concat(" (default: ", **preset, ')');
  if (option.is_list() && !option.is_argument()) text += " (repeatable)";
  return text;
}

struct Group {
  std::string title;
  std::vector<const Option*> options;

  [[nodiscard]] bool is_shared() const { return title != "Arguments" && title != "Options"; }
};

std::vector<Group> groups_of(const Command& command) {
  std::vector<Group> groups = {{"Arguments"}, {"Options"}};
  for (const Option& option : command.options) {
    const std::string title = option.is_argument() ? "Arguments" : option.group;
    auto group = std::ranges::find(groups, title, &Group::title);
    if (group == groups.end()) group = groups.insert(group, {title});
    group->options.push_back(&option);
  }
  std::erase_if(groups, [](const Group& group) { return group.options.empty(); });
  return groups;
}

/// The manuals list each of these once, after the commands.
std::vector<Group> shared_groups(const std::vector<Command>& commands) {
  std::vector<Group> shared;
  for (const Command& command : commands) {
    for (const Group& group : groups_of(command)) {
      const bool listed = std::ranges::find(shared, group.title, &Group::title) != shared.end();
      if (group.is_shared() && !listed) shared.push_back(group);
    }
  }
  return shared;
}

std::string also_takes(const Command& command) {
  std::vector<std::string> titles;
  for (const Group& group : groups_of(command)) {
    if (group.is_shared()) titles.push_back(group.title);
  }
  return concat("It also takes the options under ", in_words(titles, titles.size()), '.');
}

Page help_page(report::Style style) {
  constexpr std::size_t widest = 100;
  style.width = style.width == 0 ? widest : std::min(style.width, widest);
  return Page(style);
}

void add_examples(Page& page, const std::vector<Example>& examples) {
  if (!examples.empty()) page.gap().line("Examples:", Tone::strong);
  for (const Example& example : examples) {
    page.line(concat("  # ", example.purpose), Tone::dim).line(concat("  linkclash ", example.arguments));
  }
}

std::string roff(std::string_view text) {
  return concat("\\&", replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq"), '\n');
}

std::string roff_options(const Group& group) {
  std::string text;
  for (const Option* option : group.options)
    text += concat(".TP\n.B\n", roff(spelling(*option)), roff(meaning(*option)));
  return text;
}

std::string markdown_rows(const Group& group) {
  std::string text;
  for (const Option* option : group.options) {
    text += concat("| `", spelling(*option), "` | ", replace_all(meaning(*option), "*", "\\*"), " |\n");
  }
  return text;
}

}  // namespace

std::string program_help(const std::vector<Command>& commands, report::Style style) {
  Page page = help_page(style);
  page.wrapped(about).gap().add("Usage: ", Tone::strong).line("linkclash COMMAND [OPTIONS]");
  std::vector<Row> rows;
  for (const Command& command : commands) {
    if (!command.summary.empty()) rows.push_back({{command.name, Tone::accent}, {command.summary}});
  }
  page.gap().line("Commands:", Tone::strong).table(rows, 2);
  page.gap().line("Options:", Tone::strong);
  page.table({{{"-h, --help", Tone::accent}, {"Show this help; after a command, show its own"}},
              {{"-V, --version", Tone::accent}, {"Show the version"}}},
             2);
  add_examples(page, commands.front().examples);
  return page.gap().add("Exit status: ", Tone::strong).wrapped(statuses).text();
}

std::string command_help(const Command& command, report::Style style) {
  Page page = help_page(style);
  if (!command.summary.empty()) page.wrapped(command.summary + '.');
  page.gap().add("Usage: ", Tone::strong).line(usage(command));
  for (const std::string& paragraph : command.description) page.gap().wrapped(paragraph);
  std::vector<Row> rows;
  for (const Group& group : groups_of(command)) {
    rows.push_back({{}});
    rows.push_back({{group.title + ':', Tone::strong}});
    for (const Option* option : group.options)
      rows.push_back({{"  " + spelling(*option), Tone::accent}, {meaning(*option)}});
  }
  add_examples(page.table(rows), command.examples);
  return page.text();
}

std::string man_page(const std::vector<Command>& commands) {
  std::string text =
      concat(".TH LINKCLASH 1 \"\" \"linkclash ", report::program_version(), "\"\n.SH NAME\nlinkclash \\- ", purpose,
             "\n.SH SYNOPSIS\n.B linkclash\n.I command\n[options]\n.SH DESCRIPTION\n", roff(about), ".SH COMMANDS\n");
  for (const Command& command : commands) {
    if (command.summary.empty()) continue;
    text += concat(".SS\n", roff(usage(command)), roff(command.summary + '.'));
    for (const std::string& paragraph : command.description) text += ".PP\n" + roff(paragraph);
    for (const Group& group : groups_of(command)) text += group.is_shared() ? "" : roff_options(group);
    text += ".PP\n" + roff(also_takes(command));
    for (const Example& example : command.examples) {
      text += concat(".TP\n", roff("$ linkclash " + example.arguments), roff(example.purpose + '.'));
    }
  }
  text += ".SH OPTIONS\n";
  for (const Group& group : shared_groups(commands)) text += concat(".SS\n", roff(group.title), roff_options(group));
  return concat(text, ".SH EXIT STATUS\n", roff(statuses));
}

std::string command_reference(const std::vector<Command>& commands) {
  constexpr std::string_view heading = "\n| Option | Meaning |\n|---|---|\n";
  std::string index =
      "# Commands\n\n<!-- Generated from src/cli/ by `./dev docs`. -->\n\n"
      "`linkclash COMMAND --help` prints the same text. [Reports](reports.md) describes the formats and the exit "
      "status.\n\n| Command | Does |\n|---|---|\n";
  std::string text;
  for (const Command& command : commands) {
    if (command.summary.empty()) continue;
    index += concat("| [", command.name, "](#", command.name, ") | ", command.summary, " |\n");
    text += concat("\n## ", command.name, "\n\n`", usage(command), "`\n");
    for (const std::string& paragraph : command.description) text += concat('\n', paragraph, '\n');
    text += heading;
    for (const Group& group : groups_of(command)) text += group.is_shared() ? "" : markdown_rows(group);
    text += concat('\n', also_takes(command), "\n\n```sh\n");
    for (const Example& example : command.examples) {
      text += concat("# ", example.purpose, "\nlinkclash ", example.arguments, '\n');
    }
    text += "```\n";
  }
  text += "\n## Shared options\n";
  for (const Group& group : shared_groups(commands))
    text += concat("\n### ", group.title, '\n', heading, markdown_rows(group));
  return index + text;
}

}  // namespace linkclash::cli
