#include "../session.hpp"
#include "../terminal.hpp"
#include "linkclash/policy/filter.hpp"
#include "linkclash/report/manual.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string rule;
};

int run_explain(Flags& flags, const report::Style& style) {
  const ruleset::RuleSet rules = ruleset::load_rules(flags.session.options().rule_folders);
  print(report::explanation(policy::rule_named(rules, flags.rule), style));
  return passed;
}

}  // namespace

Command explain_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "explain",
      .summary = "Say what a rule detects, why it matters, and how to fix it",
      .options = {{.name = "RULE", .help = "A rule's id, as findings give it", .into = &flags->rule, .required = true}},
      .examples = {{"explain soname-collision", "Read about one rule"}},
      .run = [flags](const report::Style& style) { return run_explain(*flags, style); },
  };
  flags->session.add_rule_options(command);
  return command;
}

}  // namespace linkclash::cli
