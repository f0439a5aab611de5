// Internal. The formats of a scan. Each is one file of src/report/formats/, and one row of the table in formats.cpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/report/json.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::loader {
class Catalog;
}
namespace linkclash::ruleset {
struct RuleSet;
}

namespace linkclash::report {

struct Scan {
  const Report& report;
  const ruleset::RuleSet& rules;
  std::vector<const loader::Catalog*> catalogs;  ///< One for each environment.
  std::optional<Severity> fail_on;               ///< Nothing when no finding fails the run.
  bool allow_incomplete = false;
  std::string checkout;  ///< The folder that CI services take paths from.
  std::string manifest;  ///< A file in it, on which to show the findings that have no source line.
  Style style;
  Unchecked unchecked = unchecked_in(report);

  /// Notes are only counted, unless they are asked for or fail the run.
  [[nodiscard]] Severity least_shown() const;
  [[nodiscard]] std::vector<const Finding*> shown() const;
  [[nodiscard]] bool fails(const Finding& finding) const { return fail_on && finding.severity >= *fail_on; }
};

std::vector<std::string> format_names();
/// `format` is one of `format_names`.
std::string render(std::string_view format, const Scan& scan);
/// Whether a file holds what `render` or --write-baseline wrote.
bool is_report(std::string_view content);

// Parts that other commands show too.
void add_finding(Page& page, const Finding& finding);
Json finding_json(const Finding& finding);
Json component_json(const Component& component);

}  // namespace linkclash::report
