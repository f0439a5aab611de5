// SARIF 2.1.0. GitHub shows a result only if it has a place in the checkout, and follows it by its fingerprint.
#include <map>
#include <tuple>

#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/wording.hpp"
#include "linkclash/ruleset/rule_set.hpp"
#include "places.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

Json text_of(std::string_view text) { return Json::object({{"text", text}}); }

/// In a message, "[a](b)" is a link and "{0}" a placeholder (SARIF 3.11.5 and 3.11.6).
Json message_of(const std::vector<std::string>& lines) {
  std::vector<std::string> safe;
  for (const std::string& line : lines) safe.push_back(printable(line));
  return text_of(replace_all(replace_all(replace_all(join(safe, "\n"), "](", "] ("), "{", "{{"), "}", "}}"));
}

Json rule_json(const ruleset::Rule& rule) {
  const std::string help = concat(trim(rule.explanation), "\n\nFix: ", trim(rule.fix));
  return Json::object({
      {"id", rule.id},
      {"name", rule.id},
      {"shortDescription", text_of(rule.summary)},
      {"fullDescription", text_of(trim(rule.explanation).substr(0, trim(rule.explanation).find("\n\n")))},
      {"help", Json::object({{"text", help}, {"markdown", help}})},
      {"defaultConfiguration", Json::object({{"level", to_string(rule.severity)}})},
      {"properties", Json::object({{"tags", Json::array(rule.family)}})},
  });
}

Json location_json(const Location& place) {
  Json artifact = Json::object({{"uri", escape_uri(place.file)}, {"uriBaseId", "%SRCROOT%"}});
  Json region = Json::object({{"startLine", place.line}});
  Json physical = Json::object({{"artifactLocation", std::move(artifact)}, {"region", std::move(region)}});
  return Json::object({{"physicalLocation", std::move(physical)}});
}

Json result_json(const Scan& scan, const Finding& finding, const Location& place, bool has_own_line) {
  std::vector<std::string> lines = evidence_lines(finding, scan.style.verbose);
  lines.insert(lines.begin(), finding.message);
  Json fingerprints = Json::object({{"linkclash/v1", finding.fingerprint}});
  // GitHub tracks a result by this key. Its upload action computes it from the line's text, and warns of any other
  // value. So it is set only where that would merge findings: those of one rule on one line, or on the manifest.
  if (!has_own_line) fingerprints.set("primaryLocationLineHash", finding.fingerprint);
  Json properties = Json::object({
      {"confidence", to_string(finding.confidence)},
      {"packages", finding.packages},
      {"files", finding.files},
      {"environment", finding.environment},
  });
  return Json::object({
      {"ruleId", finding.rule},
      {"level", to_string(finding.severity)},
      {"message", message_of(lines)},
      {"locations", Json::array(location_json(place))},
      {"partialFingerprints", std::move(fingerprints)},
      {"properties", std::move(properties)},
  });
}

Json results_json(const Scan& scan) {
  using Line = std::tuple<std::string_view, std::string_view, int>;  // With the rule first.
  const auto line_of = [](const Finding& one) { return Line(one.rule, one.location->file, one.location->line); };
  std::map<Line, int> counts;
  for (const Finding& finding : scan.report.findings) {
    if (finding.location) ++counts[line_of(finding)];
  }
  Places places(scan);
  return Json::array(scan.shown(), [&](const Finding* finding) {
    const Location place = places.of(*finding);
    const bool has_own_line = finding->location && place.file != scan.manifest && counts[line_of(*finding)] == 1;
    return result_json(scan, *finding, place, has_own_line);
  });
}

Json invocation_json(const Unchecked& unchecked) {
  Json notifications = Json::array();
  const auto notify = [&](std::string_view level, const std::string& text) {
    notifications.append(Json::object({{"level", level}, {"message", message_of({text})}}));
  };
  for (const std::string& path : unchecked.unread) notify("error", concat("Could not read ", path));
  for (const std::string& message : place_messages(unchecked)) notify("note", concat("Not followed: ", message));
  return Json::object({
      // GitHub rejects a whole run that says false, findings and all.
      {"executionSuccessful", true},
      {"toolExecutionNotifications", std::move(notifications)},
      {"properties",
       Json::object({{"unread", unchecked.unread.size()}, {"notFollowed", unchecked.not_followed.size()}})},
  });
}

}  // namespace

std::string write_sarif(const Scan& scan) {
  Json driver = Json::object({
      {"name", "linkclash"},
      {"semanticVersion", program_version()},
      {"rules", Json::array(scan.rules.rules, rule_json)},
  });
  Json run = Json::object({
      {"tool", Json::object({{"driver", std::move(driver)}})},
      {"invocations", Json::array(invocation_json(scan.unchecked))},
      {"results", results_json(scan)},
  });
  constexpr std::string_view schema =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  return Json::object({{"$schema", schema}, {"version", "2.1.0"}, {"runs", Json::array(std::move(run))}}).dump();
}

}  // namespace linkclash::report
