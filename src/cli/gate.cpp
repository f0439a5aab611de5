#include "gate.hpp"

#include <unistd.h>

#include <cstdlib>

#include "coverage.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/severity.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/policy/demands.hpp"
#include "linkclash/policy/diff.hpp"
#include "terminal.hpp"

namespace linkclash::cli {
namespace {

/// Splits "json=report.json".
std::pair<std::string, std::string> halves(std::string_view flag, std::string_view form, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) fail(flag, " takes ", form, ", not '", text, "'");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::pair<std::string, std::string> parse_output(const std::string& text) {
  auto output = halves("--output", "FORMAT=FILE", text);
  const std::vector<std::string> formats = report::format_names();
  if (!has(formats, output.first))
    fail("--output has no format '", output.first, "'; use one of ", join(formats, ", "));
  return output;
}

/// The top of the repository that the current folder is in.
std::string find_checkout() {
  std::string here = current_folder();
  for (const char* name : {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"}) {
    const char* folder = std::getenv(name);
    if (folder != nullptr && is_within(here, folder)) return folder;
  }
  for (std::string_view folder = here; folder.size() > 1; folder = dir_name(folder)) {
    if (access(join_path(folder, ".git").c_str(), F_OK) == 0) return std::string(folder);
  }
  return here;
}

/// The file where a project would change what it depends on.
std::string find_manifest(const std::string& checkout, const policy::Config& config) {
  for (const std::string& folder : {current_folder(), checkout}) {
    for (const char* name : {"pyproject.toml", "requirements.txt", "environment.yml", "setup.py", "CMakeLists.txt",
                             "meson.build", "Dockerfile"}) {
      const std::string path = join_path(folder, name);
      if (host_file_exists(path)) return std::string(relative_to(path, checkout));
    }
  }
  return is_within(config.file, checkout) ? std::string(relative_to(config.file, checkout)) : "README.md";
}

std::vector<Finding> breaches_in(const audit::Subject& subject, const policy::Config& config) {
  if (config.demands.empty()) return {};
  const StageTimer timer("policy");
  return policy::enforce(config.demands, subject.context());
}

/// Wheels for several platforms share their causes, which are reported once.
void add_breaches(const std::vector<Finding>& breaches, Report& report) {
  if (!breaches.empty()) policy::insert_by_severity(report, policy::new_findings(breaches, report.findings));
}

}  // namespace

void Gate::add_options(Command& command) {
  command.options.insert(
      command.options.end(),
      {
          format_option(format_, report::format_names()),
          {"--output", "FORMAT=FILE", "Also write the report in this format to a file", &outputs_, {}, 'o'},
          {"--fail-on",
           "LEVEL",
           concat("The least severity that fails the run (", usual_fail_on_, " unless configured)"),
           &fail_on_,
           {"error", "warning", "note", "never"}},
          list_option("--select", "RULE,...", "Report only these rules or families", select_),
          list_option("--ignore", "RULE,...", "Leave out these rules or families", ignore_),
          list_option("--severity", "RULE=LEVEL", "Regrade a rule or family", severities_),
      });
}

void Gate::configure(Session& session) {
  for (const std::string& output : outputs_) {
    if (const std::string file = parse_output(output).second; file != "-") session.outputs().add("--output", file);
  }
  policy::Config& config = session.config();
  if (!fail_on_.empty()) config.fail_on = fail_on_;
  if (config.fail_on.empty()) config.fail_on = usual_fail_on_;
  if (!select_.empty()) {  // It starts the choice of rules afresh, as ruff's does.
    config.select.clear();
    config.disabled.clear();
  }
  for (const std::string& name : select_) config.select.push_back({name, "--select"});
  for (const std::string& name : ignore_) config.disabled.push_back({name, "--ignore"});
  for (const std::string& text : severities_) {
    const auto [rule, level] = halves("--severity", "RULE=LEVEL", text);
    const std::optional<Severity> severity = parse_severity(level);
    if (!severity) fail("--severity has no level '", level, "'; use error, warning or note");
    config.severities.emplace_back(policy::Mention{rule, "--severity"}, *severity);
  }
}

report::Scan Gate::view(const Report& report, const ruleset::RuleSet& rules, const policy::Config& config,
                        const report::Style& style) {
  const std::string checkout = find_checkout();
  return {report,
          rules,
          {},
          parse_severity(config.fail_on),
          config.allow_incomplete,
          checkout,
          find_manifest(checkout, config),
          style};
}

void Gate::publish(const report::Scan& scan, const Render& render) const {
  const StageTimer timer("report");
  // First, so that a file that cannot be written does not cost the user the report.
  print(render(format_, scan));
  report::Scan for_file = scan;
  for_file.style = {.verbose = scan.style.verbose};
  for (const std::string& output : outputs_) {
    const auto [format, file] = parse_output(output);
    if (file == "-") {
      print(render(format, scan));
    } else {
      write_host_file(file, render(format, for_file));
    }
  }
}

int Gate::exit_status(const report::Scan& scan) {
  const bool fails = std::ranges::any_of(scan.report.findings, [&](const Finding& one) { return scan.fails(one); });
  return cli::exit_status(fails ? found : passed, scan.unchecked, scan.allow_incomplete);
}

bool Gate::writes(std::string_view format) const {
  return format_ == format || has(outputs_, format, [](const std::string& text) { return parse_output(text).first; });
}

Report full_report(audit::Audit& audit, const policy::Config& config) {
  policy::check_library_names(config.demands, audit.rules());
  Report report = audit.report();
  for (const auto& subject : audit.subjects()) add_breaches(breaches_in(*subject, config), report);
  return report;
}

Report run_singly(audit::Audit& audit, Session& session) {
  policy::check_library_names(session.config().demands, audit.rules());
  std::vector<std::vector<Finding>> breaches;
  Report report = audit.run_singly([&](const audit::Subject& subject) {
    session.protect(subject);
    breaches.push_back(breaches_in(subject, session.config()));
  });
  for (const std::vector<Finding>& each : breaches) add_breaches(each, report);
  return report;
}

}  // namespace linkclash::cli
