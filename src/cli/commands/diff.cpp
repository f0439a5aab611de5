#include "../gate.hpp"
#include "linkclash/policy/saved.hpp"
#include "linkclash/report/difference.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  Gate gate{"warning"};
  std::string before;
  std::string after;
};

Report report_of(Session& session, const std::string& side) {
  if (policy::is_saved_report(side)) return policy::read_report(side);
  Options options = session.options();
  options.targets = {side};
  return run_singly(session.start_audit(options), session);
}

int run_diff(Flags& flags, const report::Style& style) {
  policy::Config& config = flags.session.config();
  flags.gate.configure(flags.session);
  for (const std::string& side : {flags.before, flags.after})
    flags.session.outputs().keep_out_of(paths_in_target(side));
  const ruleset::RuleSet rules = ruleset::load_rules(flags.session.options().rule_folders);
  policy::Filter filter(config, rules, policy::today());
  Report before = report_of(flags.session, flags.before);
  Report after = report_of(flags.session, flags.after);
  report::Unchecked unchecked = report::unchecked_in(after);
  filter.apply(before);
  filter.apply(after);
  policy::Difference difference = policy::compare(before, after, rules);
  filter.apply(difference.report);

  report::Scan scan = Gate::view(difference.report, rules, config, style);
  scan.unchecked.not_followed = std::move(unchecked.not_followed);
  flags.gate.publish(scan, [&](std::string_view format, const report::Scan& view) {
    return report::render_difference(format, difference, view);
  });
  const bool drifted = std::ranges::any_of(difference.report.findings, [](const Finding& finding) {
    return finding.rule == "component-drift" && finding.severity != Severity::note;
  });
  return drifted && scan.fail_on ? int{found} : Gate::exit_status(scan);
}

}  // namespace

Command diff_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "diff",
      .summary = "Show new and fixed findings, and libraries that changed",
      .description = {"Compares two audits. The exit status is 1 only for a new finding, or for a library that changed "
                      "its version (component-drift). A finding that became more severe counts as new."},
      .options = {{.name = "OLD",
                   .help = "A target, or a saved report of scan --format json",
                   .into = &flags->before,
                   .required = true},
                  {.name = "NEW", .help = "The same, after the change", .into = &flags->after, .required = true}},
      .examples = {{"diff main.json build/", "Compare this build with the report that the main branch saved"},
                   {"diff docker:app:1.4 docker:app:1.5", "See what a new image changes"}},
      .run = [flags](const report::Style& style) { return run_diff(*flags, style); },
  };
  flags->gate.add_options(command);
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli
