// GitLab's Code Quality report.
#include <array>

#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/wording.hpp"
#include "places.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

Json issue(std::string_view check, std::string_view description, std::string_view fingerprint, Severity severity,
           const Location& place) {
  constexpr auto severities = std::to_array<std::string_view>({"info", "minor", "critical"});
  return Json::object({
      {"check_name", check},
      {"description", printable(description)},
      {"fingerprint", fingerprint},
      {"severity", severities.at(static_cast<std::size_t>(severity))},
      {"location", Json::object({{"path", place.file}, {"lines", Json::object({{"begin", place.line}})}})},
  });
}

}  // namespace

std::string write_gitlab(const Scan& scan) {
  Places places(scan);
  Json issues = Json::array(scan.shown(), [&](const Finding* finding) {
    return issue(finding->rule, finding->message, finding->fingerprint, finding->severity, places.of(*finding));
  });
  for (const std::string& path : scan.report.unread) {
    issues.append(issue("incomplete-audit", concat("The audit is incomplete: could not read ", path),
                        hex(stable_hash(path)), scan.allow_incomplete ? Severity::warning : Severity::error,
                        {scan.manifest, 1}));
  }
  if (!scan.unchecked.not_followed.empty()) {
    issues.append(issue("not-followed", shortfall(scan.unchecked), hex(stable_hash("not-followed")), Severity::note,
                        {scan.manifest, 1}));
  }
  return issues.dump();
}

}  // namespace linkclash::report
