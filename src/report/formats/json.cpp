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

Json report_json(const Report& report) {
  return Json::document({
      {"complete", report.complete()},
      {"unread", report.unread},
      {"suppressed", report.suppressed},
      {"environments", Json::array(report.environments, summary_json)},
      {"findings", Json::array(report.findings, finding_json)},
      {"components", Json::array(report.components, component_json)},
  });
}

std::string write_json(const Scan& scan) { return to_json(scan.report); }

}  // namespace report

std::string to_json(const Report& report) { return report::report_json(report).dump(); }

}  // namespace linkclash
