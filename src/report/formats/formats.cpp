#include <array>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/ruleset/regex.hpp"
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

/// The first line of a manifest that asks for one of the packages, or else its first.
static int line_naming(const std::string& path, const std::vector<std::string>& packages) {
  static const ruleset::Regex requirement(R"((?:^[\s-]*|["'])([A-Za-z0-9][\w.-]*)(?=\s*(?:[\[<>=!~;"']|$)))");
  const std::string text = !packages.empty() && host_file_exists(path) ? read_host_file(path) : "";
  const std::vector<std::string_view> lines = split_lines(text);
  for (const std::string& package : packages) {
    const auto names_it = [&](const ruleset::Match& match) {
      return normal_package_name(match.groups.front()) == normal_package_name(package);
    };
    const auto line = std::ranges::find_if(
        lines, [&](std::string_view each) { return std::ranges::any_of(requirement.find_all(each), names_it); });
    if (line != lines.end()) return static_cast<int>(line - lines.begin()) + 1;
  }
  return 1;
}

Location Scan::place(const Finding& finding) const {
  if (finding.location) {
    const std::string_view file = relative_to(finding.location->file, checkout);
    if (!file.starts_with('/')) return {std::string(file), std::max(finding.location->line, 1)};
  }
  return {manifest, line_naming(join_path(checkout, manifest), finding.packages)};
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
