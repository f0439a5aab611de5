#include "linkclash/report/difference.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/wording.hpp"

namespace linkclash::report {
namespace {

std::string version_of(const Component& component) { return component.version.empty() ? "?" : component.version; }

Row library_row(Cell sign, const Component& component, std::string version) {
  const std::string_view file = base_name(component.path);
  return {std::move(sign),
          {component.name, Tone::strong},
          {std::move(version)},
          {component.package.empty() ? std::string(file) : concat(component.package, ": ", file), Tone::dim}};
}

void add_libraries(Page& page, const policy::Difference& difference) {
  std::vector<Row> rows;
  for (const auto& [before, after] : difference.changed) {
    rows.push_back(library_row({"changed", Tone::warning}, after, version_of(before) + " -> " + version_of(after)));
  }
  for (const Component& one : difference.added)
    rows.push_back(library_row({"added", Tone::accent}, one, version_of(one)));
  for (const Component& one : difference.removed) rows.push_back(library_row({"removed"}, one, version_of(one)));
  if (!rows.empty()) page.gap().line("Libraries", Tone::strong).table(rows, 2);
}

std::string difference_text(const policy::Difference& difference, const Scan& scan) {
  Page page(scan.style);
  for (const Finding* finding : scan.shown()) add_finding(page, *finding);
  std::vector<Row> fixed;
  for (const Finding& finding : difference.fixed) {
    if (finding.severity >= scan.least_shown()) fixed.push_back({{finding.rule, Tone::good}, {finding.message}});
  }
  if (!fixed.empty()) page.gap().line("Fixed", Tone::strong).table(fixed, 2);
  add_libraries(page, difference);
  add_unchecked(page.gap(), scan.unchecked);
  const auto or_nothing = [](const std::string& tallied) { return tallied.empty() ? "nothing" : tallied; };
  page.wrapped(concat("New: ", or_nothing(tally(scan.report.findings, Severity::note)),
                      ". Fixed: ", or_nothing(tally(difference.fixed, Severity::note)), '.'),
               0, Tone::strong);
  return page.text();
}

std::string difference_json(const policy::Difference& difference, const Unchecked& unchecked) {
  const auto change_json = [](const policy::Change& change) {
    return Json::object({{"old", component_json(change.before)}, {"new", component_json(change.after)}});
  };
  const Json json = document(unchecked, {
                                            {"findings", Json::array(difference.report.findings, finding_json)},
                                            {"fixed", Json::array(difference.fixed, finding_json)},
                                            {"added", Json::array(difference.added, component_json)},
                                            {"removed", Json::array(difference.removed, component_json)},
                                            {"changed", Json::array(difference.changed, change_json)},
                                        });
  return json.dump();
}

}  // namespace

std::string render_difference(std::string_view format, const policy::Difference& difference, const Scan& scan) {
  if (format == "text") return difference_text(difference, scan);
  return format == "json" ? difference_json(difference, scan.unchecked) : render(format, scan);
}

}  // namespace linkclash::report
