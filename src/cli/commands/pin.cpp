#include "../command.hpp"
#include "../coverage.hpp"
#include "../gate.hpp"
#include "../session.hpp"
#include "../terminal.hpp"
#include "linkclash/audit/pins.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/shell.hpp"
#include "linkclash/policy/filter.hpp"
#include "linkclash/report/json.hpp"
#include "linkclash/report/page.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::string format;
  std::string budget = "40";
  std::string fail_on;
  bool write = false;
};

std::string as_json(const audit::Pins& pins) {
  using report::Json;
  const auto change_json = [](const audit::VersionChange& change) {
    return Json::object({{"package", change.package}, {"from", Json::text_or_null(change.from)}, {"to", change.to}});
  };
  return Json::document({{"resolved", pins.resolved},
                         {"changes", Json::array(pins.changes, change_json)},
                         {"tried", pins.tried},
                         {"lingering", pins.lingering}})
      .dump();
}

std::string as_text(const audit::Pins& pins, const manifest::Manifest* manifest, Severity least,
                    const report::Style& style) {
  report::Page page(style);
  const std::string_view fault = least == Severity::error ? "error" : "error and warning";
  if (!pins.resolved) {
    page.line(concat("No change of versions that was tried removes every ", fault, '.'), report::Tone::strong);
    for (const std::string& line : pins.tried) page.add("  ").wrapped(line, 4);
    if (pins.tried.empty()) page.line("  The packages that they name have no other release.");
    if (pins.is_out_of_budget) page.line("The search stopped at its budget; --max-installs raises that.");
    return page.text();
  }
  if (pins.changes.empty()) {
    page.line(concat("There is no ", least == Severity::error ? "error" : "error or warning",
                     ", so there is nothing to change."),
              report::Tone::good);
    if (least == Severity::error) page.line("With --fail-on warning, pin removes warnings too.");
    return page.text();
  }
  std::vector<report::Row> rows;
  const manifest::Kind kind = manifest != nullptr ? manifest->kind : manifest::Kind::none;
  std::string command = kind == manifest::Kind::uv_lock || kind == manifest::Kind::project ? "uv add"
                        : kind == manifest::Kind::poetry_lock                              ? "poetry add"
                                                                                           : "pip install";
  for (const auto& [package, from, to] : pins.changes) {
    rows.push_back({{package}, {from.empty() ? "(new)" : from}, {concat("-> ", to)}});
    command += concat(' ', quote_word(concat(package, "==", to)));
  }
  page.line(concat("These versions remove every ", fault, ", and add none:"), report::Tone::good).table(rows, 2);
  if (!pins.lingering.empty()) page.line("Warnings about the same packages are left; --fail-on warning looks further:");
  for (const std::string& message : pins.lingering) page.add("  ").wrapped(message, 4);
  return page.gap().line(command).text();
}

/// Each pin changes in the file that has it. A package that none pins is added to the first.
void write_pins(const audit::Pins& pins, const manifest::Manifest& manifest) {
  std::map<std::string, std::map<std::string, std::string>> by_file;
  for (const auto& [package, from, to] : pins.changes) {
    bool is_listed = false;
    for (const auto* list : {&manifest.requirements, &manifest.constraints}) {
      for (const manifest::Requirement& each : *list) {
        if (each.name != package || each.where.file.ends_with(".toml") || (is_listed && !contains(each.text, "==")))
          continue;
        by_file[each.where.file][package] = to;
        is_listed = true;
      }
    }
    if (!is_listed) by_file[manifest.path][package] = to;
  }
  std::map<std::string, std::string> texts;
  for (const auto& [file, versions] : by_file) {
    try {
      texts[file] = manifest::with_pins(read_host_file(file), versions);
    } catch (const Error& error) {
      fail(file, ": ", error.what());
    }
  }
  for (const auto& [file, text] : texts) {
    replace_host_file(file, text);
    tell(Severity::note, concat("changed ", file));
  }
}

int run_pin(Flags& flags, const report::Style& style) {
  const std::uint64_t budget = parse_count("--max-installs", flags.budget);
  const policy::Config& config = flags.session.config();
  audit::Audit& audit = flags.session.audit();
  const auto& installation = audit.subjects().front()->provenance.installation;
  const manifest::Manifest* manifest = installation ? &installation->manifest : nullptr;
  if (flags.write && (manifest == nullptr || manifest->kind != manifest::Kind::requirements))
    fail("--write changes a requirements or constraints file; for any other target, run the command that pin prints");

  const bool counts_warnings = (flags.fail_on.empty() ? config.fail_on : flags.fail_on) == "warning";
  const Severity least = counts_warnings ? Severity::warning : Severity::error;
  const auto findings_of = [&](audit::Audit& tried) {
    Report report = full_report(tried, config);
    policy::Filter(config, tried.rules(), policy::today()).apply(report);
    std::erase_if(report.findings, [](const Finding& finding) { return finding.severity < Severity::warning; });
    return report.findings;
  };
  const audit::Pins pins =
      audit::find_pins(audit, {flags.session.options(), budget, least, findings_of,
                               [](const std::string& line) { tell(Severity::note, concat("tried ", line)); }});
  if (flags.write && pins.resolved) write_pins(pins, *manifest);
  const std::string output = flags.format == "json" ? as_json(pins) : as_text(pins, manifest, least, style);
  return conclude(flags.session, {flags.format, output, pins.resolved ? passed : found},
                  unchecked_by(audit, flags.session.subjects()), style);
}

}  // namespace

Command pin_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "pin",
      .summary = "Find the versions that remove the errors",
      .description =
          {"Finds the smallest change of versions that removes an environment's or a manifest's errors and adds "
           "none. uv resolves and installs each candidate in a scratch folder, and the whole is audited. Exact "
           "pins may move, and every other declared bound holds. The exit status is 1 when nothing was found."},
      .options = {flags->session.targets_argument(),
                  format_option(flags->format, {"text", "json"}),
                  {"--write", "", "Update the requirements or constraints file", &flags->write},
                  {"--fail-on",
                   "LEVEL",
                   "The least severity to remove (error unless configured)",
                   &flags->fail_on,
                   {"error", "warning"}},
                  {"--max-installs", "N", "How many candidates to download and audit", &flags->budget}},
      .examples = {{"pin requirements.txt --write", "Repair a requirements file"},
                   {"pin .venv", "See what to install"}},
      .run = [flags](const report::Style& style) { return run_pin(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli
