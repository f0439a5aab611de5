#include "linkclash/component/header_version.hpp"

#include <cstdlib>

#include "linkclash/base/text.hpp"

namespace linkclash::component {
namespace {

/// The value of the first `#define NAME VALUE` that holds a number: from its first digit on.
std::string_view macro_value(const std::vector<std::string_view>& lines, std::string_view name) {
  for (std::string_view line : lines) {
    bool matches = true;
    for (const std::string_view word : {std::string_view("#"), std::string_view("define"), name}) {
      line = trim(line);
      matches = matches && line.starts_with(word);
      if (matches) line.remove_prefix(word.size());
    }
    if (!matches || !(line.starts_with(' ') || line.starts_with('\t'))) continue;
    line = trim(line);
    // Only a string has text before its number; elsewhere that would be another macro's name.
    const std::size_t start = line.starts_with('"') ? line.find_first_of("0123456789") : line.find_first_not_of("( ");
    if (start < line.size() && line[start] >= '0' && line[start] <= '9') return line.substr(start);
  }
  return {};
}

}  // namespace

std::string header_version(const ruleset::VersionHeader& header, std::string_view text) {
  const std::vector<std::string_view> lines = split_lines(text);
  std::vector<std::string> parts;
  for (const std::string& macro : header.macros) {
    const std::string value(macro_value(lines, macro));
    if (value.empty()) return {};
    const bool is_hex = value.starts_with("0x");
    const std::uint64_t number = std::strtoull(value.c_str(), nullptr, is_hex ? 16 : 10);
    if (!header.places.empty()) return ruleset::unpack_version(number, header.places);
    std::string part = is_hex ? std::to_string(number) : value.substr(0, value.find_first_not_of("0123456789."));
    if (part.ends_with('.')) part.pop_back();
    parts.push_back(std::move(part));
  }
  return join(parts, ".");
}

}  // namespace linkclash::component
