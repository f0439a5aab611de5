#include "../coverage.hpp"
#include "../fix.hpp"
#include "../gate.hpp"
#include "../terminal.hpp"
#include "linkclash/policy/diff.hpp"
#include "linkclash/policy/saved.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  Gate gate{"error"};
  std::string baseline;
  bool no_baseline = false;
  std::string write_baseline;
  bool fix = false;
  bool diff = false;
};

void remove_accepted(Report& report, const std::vector<Finding>& accepted) {
  std::vector<Finding> rest = policy::new_findings(report.findings, accepted);
  report.suppressed += report.findings.size() - rest.size();
  report.findings = std::move(rest);
}

int run_scan(Flags& flags, const report::Style& style) {
  policy::Config& config = flags.session.config();
  flags.gate.configure(flags.session);
  if ((flags.fix || flags.diff) && flags.session.options().sources.empty())
    fail("--fix edits your own imports, so it needs --source");
  if (!flags.write_baseline.empty()) flags.session.outputs().add("--write-baseline", flags.write_baseline);
  const std::string& baseline = flags.baseline.empty() ? config.baseline : flags.baseline;
  const bool reads_baseline = !baseline.empty() && !flags.no_baseline && flags.write_baseline.empty();
  std::vector<Finding> accepted = reads_baseline ? policy::read_baseline(baseline) : std::vector<Finding>();

  // The edits and the page's graph are made from the environments themselves.
  const bool keeps_all = flags.fix || flags.diff || flags.gate.writes("html");
  audit::Audit& audit = keeps_all ? flags.session.audit() : flags.session.start_audit(flags.session.options());
  policy::Filter filter(config, audit.rules(), policy::today());
  Report report = keeps_all ? full_report(audit, config) : run_singly(audit, flags.session);
  report::Unchecked unchecked = report::unchecked_in(report);
  filter.apply(report);
  if (!flags.write_baseline.empty()) {
    accepted = report.findings;
    policy::write_baseline(flags.write_baseline, accepted);
    tell(Severity::note, concat("wrote ", counted(accepted.size(), "finding"), " to ", flags.write_baseline));
  }
  remove_accepted(report, accepted);
  if (flags.diff)
    return exit_status(fix_imports(audit, report, true) > 0 ? found : passed, unchecked, config.allow_incomplete);
  // The report is of the source as it is afterwards.
  if (flags.fix && fix_imports(audit, report, false) > 0) {
    audit::Audit& again = flags.session.audit(flags.session.options());
    report = full_report(again, config);
    filter.apply(report);
    remove_accepted(report, accepted);
  }
  filter.report_stale_ignores(report);

  report::Scan scan = Gate::view(report, audit.rules(), config, style);
  scan.unchecked = std::move(unchecked);
  for (const auto& subject : audit.subjects()) scan.catalogs.push_back(&subject->catalog());
  flags.gate.publish(scan, report::render);
  return Gate::exit_status(scan);
}

}  // namespace

Command scan_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "scan",
      .summary = "Audit an environment, a lock file, wheels, a build tree or an image",
      .description = {"Reports what will break when the target's native libraries meet in one process, in which import "
                      "order, and how to fix it. Nothing from the target is run.",
                      "Wheels named together are audited as if installed together, and wheels named with an "
                      "environment or image are laid over it. An image may have one of the prefixes docker-archive:, "
                      "oci-archive:, oci-dir:, docker:, podman:, registry: and dir:."},
      .options = {flags->session.targets_argument()},
      .examples = {{"scan", "Audit the active environment"},
                   {"scan .venv --source tests/", "Report the clashes that your tests trigger, at their import lines"},
                   {"scan uv.lock --python-platform macos", "Audit what a lock file would install on a Mac"},
                   {"scan dist/ --against @ml", "See whether a release clashes with what its users have"},
                   {"scan dist/", "Check wheels before a release"},
                   {"scan docker:ci-image --output sarif=linkclash.sarif", "Audit an image, and keep a report for CI"}},
      .run = [flags](const report::Style& style) { return run_scan(*flags, style); },
  };
  flags->gate.add_options(command);
  command.options.insert(
      command.options.end(),
      {
          {"--fix", "", "Put each safe import into the files of --source", &flags->fix},
          {"--diff", "", "Only show what --fix would change; the exit status is 1 if anything", &flags->diff},
          {"--baseline", "FILE", "Leave out the findings that this file lists", &flags->baseline},
          {"--no-baseline", "", "Show the findings of the configuration's baseline too", &flags->no_baseline},
          {"--write-baseline", "FILE", "Accept today's findings, and list them in this file", &flags->write_baseline},
      });
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli
