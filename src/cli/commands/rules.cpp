#include "../session.hpp"
#include "../terminal.hpp"
#include "linkclash/report/manual.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string format;
};

int run_rules(Flags& flags, const report::Style& style) {
  const ruleset::RuleSet rules = ruleset::load_rules(flags.session.options().rule_folders);
  print(flags.format == "json" ? report::rules_json(rules) : report::rules_text(rules, style));
  return passed;
}

}  // namespace

Command rules_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "rules",
      .summary = "List the rules",
      .description = {"Each rule is shown with the highest severity that it gives. JSON also has its manual, and the "
                      "names of the known libraries."},
      .options = {format_option(flags->format, {"text", "json"})},
      .examples = {{"rules --rules my-rules/", "Check that your own rule files are valid"}},
      .run = [flags](const report::Style& style) { return run_rules(*flags, style); },
  };
  flags->session.add_rule_options(command);
  return command;
}

}  // namespace linkclash::cli
