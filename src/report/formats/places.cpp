#include "places.hpp"

#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/ruleset/regex.hpp"

namespace linkclash::report {
namespace {

/// The first line of a manifest that asks for each package.
std::unordered_map<std::string, int> requirement_lines(const std::string& path) {
  static const ruleset::Regex requirement(R"((?:^[\s-]*|["'])([A-Za-z0-9][\w.-]*)(?=\s*(?:[\[<>=!~;"']|$)))");
  const std::string text = host_file_exists(path) ? read_host_file(path) : "";
  std::unordered_map<std::string, int> lines;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    for (const ruleset::Match& match : requirement.find_all(line))
      lines.try_emplace(normal_package_name(match.groups.front()), number);
  }
  return lines;
}

}  // namespace

Location Places::of(const Finding& finding) {
  if (finding.location) {
    const std::string_view file = relative_to(finding.location->file, scan_.checkout);
    if (!file.starts_with('/')) return {std::string(file), std::max(finding.location->line, 1)};
  }
  for (const std::string& package : finding.packages) {
    if (!manifest_lines_) manifest_lines_ = requirement_lines(join_path(scan_.checkout, scan_.manifest));
    const auto line = manifest_lines_->find(normal_package_name(package));
    if (line != manifest_lines_->end()) return {scan_.manifest, line->second};
  }
  return {scan_.manifest, 1};
}

}  // namespace linkclash::report
