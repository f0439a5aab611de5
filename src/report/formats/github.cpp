// Workflow commands, which GitHub Actions turns into annotations.
#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/wording.hpp"
#include "places.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

std::string escape_data(std::string_view text) {
  return replace_all(without_log_commands(printable(text)), "%", "%25");
}

std::string escape_property(std::string_view text) {
  return replace_all(replace_all(escape_data(text), ":", "%3A"), ",", "%2C");
}

std::string annotation(Severity severity, std::string_view title, const Location& place,
                       const std::vector<std::string>& lines) {
  std::vector<std::string> escaped;
  for (const std::string& line : lines) escaped.push_back(escape_data(line));
  return concat("::", severity == Severity::note ? "notice" : to_string(severity), " title=", escape_property(title),
                ",file=", escape_property(place.file), ",line=", place.line, "::", join(escaped, "%0A"), '\n');
}

}  // namespace

std::string write_github(const Scan& scan) {
  Places places(scan);
  std::string output;
  for (const Finding* finding : scan.shown()) {
    std::vector<std::string> lines = evidence_lines(*finding, scan.style.verbose);
    lines.insert(lines.begin(), headline(*finding));
    output += annotation(finding->severity, concat("linkclash (", finding->rule, ')'), places.of(*finding), lines);
  }
  if (!scan.report.complete()) {
    std::vector<std::string> lines = scan.report.unread;
    lines.insert(lines.begin(), incompleteness(scan.unchecked));
    output +=
        annotation(scan.allow_incomplete ? Severity::warning : Severity::error, "linkclash", {scan.manifest, 1}, lines);
  }
  return concat(output, verdict(scan.report, scan.unchecked, scan.least_shown()), '\n');
}

}  // namespace linkclash::report
