#include <array>

#include "linkclash/base/error.hpp"
#include "linkclash/base/text.hpp"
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

bool is_report(std::string_view content) {
  constexpr auto starts = std::to_array<std::string_view>({
      "{\n  \"schema\": 1,\n  \"complete\"*",
      "{\n  \"findings\": [*\"schema\": 1\n}\n",
      "{\n  \"$schema\": *\"name\": \"linkclash\"*",
      "[]\n",
      "[\n  {\n    \"check_name\"*",
      "<?xml *<testsuites name=\"linkclash\"*",
      "## linkclash\n*",
      "<!doctype html>*<title>linkclash report</title>*",
  });
  if (std::ranges::any_of(starts, [&](std::string_view form) { return matches_pattern(form, content); })) return true;
  // The formats of plain lines close with a verdict.
  if (!content.ends_with('\n')) return false;
  content.remove_suffix(1);
  return matches_any({"No problems found*", "Found * error*", "Found * warning*", "Found * note*",
                      "For more on a rule: *", "New: *. Fixed: *"},
                     content.substr(content.rfind('\n') + 1));
}

}  // namespace linkclash::report
