// The scan document. docs/schema.json describes it, and policy/ reads it back.
#include "linkclash/base/severity.hpp"
#include "writers.hpp"

namespace linkclash {
namespace report {
namespace {

Json chain_json(const Chain& chain) { return Json::object({{"steps", chain.steps}, {"remark", chain.remark}}); }

Json location_json(const std::optional<Location>& location) {
  return location ? Json::object({{"file", location->file}, {"line", location->line}}) : Json();
}

Json summary_json(const Summary& summary) {
  return Json::object({
      {"name", summary.name},
      {"description", summary.description},
      {"packages", summary.packages},
      {"binaries", summary.binaries},
  });
}

Json versions_json(const Finding& finding) {
  Json json = Json::object({});
  for (const auto& [package, version] : finding.versions) json.set(package, version);
  return json;
}

Json witness_json(const std::optional<Witness>& witness) {
  if (!witness) return {};
  return Json::object({
      {"conflict", witness->conflict},
      {"reach", witness->reach},
      {"path", witness->path},
      {"difference", witness->difference},
  });
}

Json report_json(const Report& report, const Unchecked& unchecked) {
  return document(unchecked, {
                                 {"suppressed", report.suppressed},
                                 {"environments", Json::array(report.environments, summary_json)},
                                 {"findings", Json::array(report.findings, finding_json)},
                                 {"components", Json::array(report.components, component_json)},
                             });
}

}  // namespace

Json detail_json(const Detail& detail) { return Json::object({{"label", detail.label}, {"text", detail.text}}); }

Json finding_json(const Finding& finding) {
  return Json::object({
      {"rule", finding.rule},
      {"severity", to_string(finding.severity)},
      {"confidence", to_string(finding.confidence)},
      {"message", finding.message},
      {"effect", finding.effect},
      {"fix", finding.fix},
      {"fingerprint", finding.fingerprint},
      {"packages", finding.packages},
      {"files", finding.files},
      {"symbols", finding.symbols},
      {"bad_order", finding.bad_order},
      {"safe_order", finding.safe_order},
      {"every_order_fails", finding.every_order_fails},
      {"chains", Json::array(finding.chains, chain_json)},
      {"details", Json::array(finding.details, detail_json)},
      {"location", location_json(finding.location)},
      {"environment", finding.environment},
      {"versions", versions_json(finding)},
      {"witness", witness_json(finding.witness)},
      {"former_fingerprints", finding.former_fingerprints},
  });
}

Json component_json(const Component& component) {
  return Json::object({
      {"name", component.name},
      {"version", Json::text_or_null(component.version)},
      {"linkage", component.is_static ? "static" : "shared"},
      {"exported", component.exported},
      {"path", component.path},
      {"package", Json::text_or_null(component.package)},
  });
}

std::string write_json(const Scan& scan) { return report_json(scan.report, scan.unchecked).dump(); }

}  // namespace report

std::string to_json(const Report& report) { return report::report_json(report, report::unchecked_in(report)).dump(); }

}  // namespace linkclash
