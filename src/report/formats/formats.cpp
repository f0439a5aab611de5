#include <array>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

struct Format {
  std::string_view name;
  std::string (*write)(const Scan&);
};

constexpr auto formats = std::to_array<Format>({
    {"text", write_text},
    {"concise", write_concise},
    {"json", write_json},
    {"sarif", write_sarif},
    {"github", write_github},
    {"gitlab", write_gitlab},
    {"junit", write_junit},
    {"markdown", write_markdown},
    {"html", write_html},
});

}  // namespace

Severity Scan::least_shown() const {
  return style.verbose || fail_on == Severity::note ? Severity::note : Severity::warning;
}

std::vector<const Finding*> Scan::shown() const {
  std::vector<const Finding*> result;
  for (const Finding& finding : report.findings) {
    if (finding.severity >= least_shown()) result.push_back(&finding);
  }
  return result;
}

Location Scan::place(const Finding& finding) const {
  if (finding.location) {
    const std::string_view file = relative_to(finding.location->file, checkout);
    if (!file.starts_with('/')) return {std::string(file), std::max(finding.location->line, 1)};
  }
  return {manifest, 1};
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : formats) names.emplace_back(format.name);
  return names;
}

std::string render(std::string_view format, const Scan& scan) {
  const auto* found = std::ranges::find(formats, format, &Format::name);
  if (found == formats.end()) fail("unknown format '", format, "'");
  return found->write(scan);
}

}  // namespace linkclash::report
