// JUnit XML. Its cases fail exactly when the run does: a finding below --fail-on is a skipped case.
#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/wording.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

struct Case {
  std::string group;
  std::string name;
  std::string_view outcome;  ///< The element: failure, error or skipped. Empty for a pass.
  std::string message;
  std::vector<std::string> lines;
};

std::vector<Case> cases_of(const Scan& scan) {
  std::vector<Case> cases;
  for (const Finding* finding : scan.shown()) {
    cases.push_back({finding->rule, finding->message, scan.fails(*finding) ? "failure" : "skipped",
                     concat(to_string(finding->severity), ": ", finding->message),
                     evidence_lines(*finding, scan.style.verbose)});
  }
  Case audit{"audit", "every file was read"};
  if (!scan.report.complete()) {
    audit.outcome = scan.allow_incomplete ? "skipped" : "error";
    audit.message = incompleteness(scan.unchecked);
    audit.lines = scan.report.unread;
  }
  cases.push_back(std::move(audit));
  if (!scan.unchecked.not_followed.empty()) {
    cases.push_back(
        {"audit", "every load was followed", "skipped", shortfall(scan.unchecked), place_messages(scan.unchecked)});
  }
  return cases;
}

std::string case_xml(const Case& one) {
  std::string xml =
      concat("    <testcase classname=\"linkclash.", escape_xml(one.group), "\" name=\"", escape_xml(one.name), '"');
  if (one.outcome.empty()) return xml + "/>\n";
  xml += concat(">\n      <", one.outcome, " message=\"", escape_xml(one.message), "\">");
  for (const std::string& line : one.lines) xml += escape_xml(line) + '\n';
  return concat(xml, "</", one.outcome, ">\n    </testcase>\n");
}

}  // namespace

std::string write_junit(const Scan& scan) {
  const std::vector<Case> cases = cases_of(scan);
  const auto number = [&](std::string_view outcome) { return std::ranges::count(cases, outcome, &Case::outcome); };
  const std::string totals = concat("name=\"linkclash\" tests=\"", cases.size(), "\" failures=\"", number("failure"),
                                    "\" errors=\"", number("error"), '"');
  std::string xml = concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ", totals, ">\n  <testsuite ",
                           totals, " skipped=\"", number("skipped"), "\">\n");
  for (const Case& one : cases) xml += case_xml(one);
  return without_log_commands(xml + "  </testsuite>\n</testsuites>\n");
}

}  // namespace linkclash::report
