// One page that works offline. This file gathers its data, and html/page.js draws it.
#include <map>

#include "linkclash/graph/dependency_graph.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/wording.hpp"
#include "linkclash/ruleset/rule_set.hpp"
#include "writers.hpp"

namespace linkclash::report {

std::string_view html_template();

namespace {

/// The packages that have native files, and how they depend on one another.
class PackageGraph {
 public:
  void add(const loader::Catalog& catalog) {
    const std::string& environment = catalog.environment().name;
    std::map<std::string, const environment::Package*> native;
    for (const loader::File* file : catalog.files()) {
      if (file->package == nullptr) continue;
      native[normal_package_name(file->package->name)] = file->package;
      owners_[{environment, file->label}] = file->package->name;
    }
    std::map<std::pair<std::string, std::string>, std::string_view> kinds;
    for (const auto& [name, package] : native) {
      packages.append(Json::object({{"name", package->name}, {"environment", environment}}));
      for (const environment::Requirement& requirement : package->requirements) {
        const auto required = native.find(requirement.name);
        if (required != native.end() && !requirement.optional)
          kinds[{package->name, required->second->name}] = "requires";
      }
    }
    const graph::DependencyGraph graph(catalog);
    for (const graph::Node& node : graph.nodes()) {
      for (const loader::Resolution& need : node.needs) {
        const environment::Package* from = node.file->package;
        const environment::Package* to = need.file != nullptr && need.file->in_target ? need.file->package : nullptr;
        if (from != nullptr && to != nullptr && from != to) kinds[{from->name, to->name}] = "links";
      }
    }
    for (const auto& [ends, kind] : kinds) {
      edges.append(
          Json::object({{"from", ends.first}, {"to", ends.second}, {"kind", kind}, {"environment", environment}}));
    }
  }

  /// Where a finding's chains pass from one package to another.
  [[nodiscard]] Json links_of(const Finding& finding) const {
    Json links = Json::array();
    for (const Chain& chain : finding.chains) {
      std::string previous;
      for (const std::string& step : chain.steps) {
        const auto owner = owners_.find({finding.environment, step});
        if (owner == owners_.end()) continue;
        if (!previous.empty() && previous != owner->second) links.append(std::vector{previous, owner->second});
        previous = owner->second;
      }
    }
    return links;
  }

  Json packages = Json::array();
  Json edges = Json::array();

 private:
  std::map<std::pair<std::string, std::string>, std::string> owners_;  // By environment and label.
};

Json rules_of(const Scan& scan) {
  Json rules = Json::array();
  for (const ruleset::Rule& rule : scan.rules.rules) {
    if (std::ranges::count(scan.report.findings, rule.id, &Finding::rule) == 0) continue;
    rules.append(Json::object({{"id", rule.id}, {"explanation", rule.explanation}}));
  }
  return rules;
}

Json page_data(const Scan& scan) {
  PackageGraph graph;
  for (const loader::Catalog* catalog : scan.catalogs) graph.add(*catalog);
  const auto with_evidence = [&](const Finding& finding) {
    Json json = finding_json(finding);
    std::vector<Detail> details = outlook(finding);
    for (Detail& detail : evidence(finding, scan.style.verbose)) details.push_back(std::move(detail));
    json.set("evidence", Json::array(details, detail_json));
    json.set("links", graph.links_of(finding));
    return json;
  };
  const auto environment_json = [&](const Summary& summary) {
    return Json::object({{"name", summary.name}, {"summary", describe(summary, scan.unchecked)}});
  };
  return Json::object({
      {"version", program_version()},
      {"verdict", outcome(scan.report, scan.unchecked, Severity::warning)},
      {"incompleteness", incompleteness(scan.unchecked)},
      {"unread", scan.report.unread},
      {"all_checked", scan.unchecked.empty()},
      {"show_notes", scan.least_shown() == Severity::note},
      {"environments", Json::array(scan.report.environments, environment_json)},
      {"findings", Json::array(scan.report.findings, with_evidence)},
      {"components", Json::array(scan.report.components, component_json)},
      {"rules", rules_of(scan)},
      {"packages", std::move(graph.packages)},
      {"edges", std::move(graph.edges)},
  });
}

/// For viewers that allow no script, as some CI services' are.
std::string plain_report(Scan scan) {
  scan.style = {.verbose = scan.style.verbose};
  const std::string text = write_text(scan);
  std::string html;
  for (const std::string_view line : split_lines(text)) html += escape_xml(line) + '\n';
  return html;
}

}  // namespace

std::string write_html(const Scan& scan) {
  // With no "<", nothing in the data can end its element or open a comment.
  const std::string data = replace_all(page_data(scan).dump(), "<", "\\u003c");
  return replace_all(html_template(), "<!--report-->",
                     concat("<script id=\"report\" type=\"application/json\">\n", data, "</script>\n<noscript><pre>\n",
                            plain_report(scan), "</pre></noscript>"));
}

}  // namespace linkclash::report
