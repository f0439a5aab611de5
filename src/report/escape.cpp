#include "linkclash/report/escape.hpp"

#include <array>

#include "linkclash/base/text.hpp"

namespace linkclash::report {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t size = 0;  ///< 0 when the bytes are no valid UTF-8.
};

Character decode(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return {first, 1};
  if (first < 0xC2 || first > 0xF4) return {};
  const std::size_t size = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  if (text.size() < size) return {};
  char32_t code = first & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> least = {0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least.at(size - 2) || code > 0x10FFFF || surrogate ? Character{} : Character{code, size};
}

bool is_harmless(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool forbidden_in_xml = code == 0xFFFE || code == 0xFFFF;
  return !control && !breaks_or_reorders && !forbidden_in_xml;
}

std::string two_digits(char byte, std::string_view digits) {
  const auto value = static_cast<unsigned char>(byte);
  return {digits[value >> 4], digits[value & 15]};
}

bool is_alphanumeric(char byte) {
  return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/// Runners skip white space before they look for a command, Unicode's included.
std::size_t first_visible(std::string_view line) {
  std::size_t at = 0;
  while (at < line.size() && (line[at] == ' ' || static_cast<unsigned char>(line[at]) >= 0x80)) ++at;
  return at;
}

/// GitHub links addresses, @names and #numbers after it has read the escapes, so only a code span keeps them text.
bool may_become_link(std::string_view word) {
  const std::size_t hash = word.rfind('#');
  const bool has_number = hash != std::string_view::npos && word.find_first_of("0123456789", hash) == hash + 1;
  return has_number || contains(lower(word), "www.") || contains(word, "://") || contains(word, "@");
}

std::string code_span(std::string_view word) {
  if (!contains(word, "`")) return concat('`', word, '`');
  const std::string fence(std::ranges::count(word, '`') + 1, '`');
  return concat(fence, ' ', word, ' ', fence);
}

std::string with_backslashes(std::string_view word) {
  std::string result;
  for (const char byte : word) {
    if (contains("\\`*_[]<>|~&#!$", {&byte, 1})) result += '\\';
    result += byte;
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  std::string result(text.begin(), std::ranges::find_if_not(text, is_plain));
  text.remove_prefix(result.size());
  while (!text.empty()) {
    const Character next = decode(text);
    const bool kept = next.size != 0 && is_harmless(next.code);
    if (kept) {
      result.append(text.data(), next.size);
    } else {
      result += "\\x" + two_digits(text.front(), "0123456789abcdef");
    }
    text.remove_prefix(kept ? next.size : 1);
  }
  return result;
}

std::string without_log_commands(std::string_view output) {
  if (!contains(output, "::") && !contains(output, "##")) return std::string(output);
  std::string result;
  for (std::string_view line : split(output, '\n')) {
    const std::size_t start = first_visible(line);
    if (line.substr(start).starts_with("::")) {
      result.append(line.substr(0, start)).append("\\x3a");
      line.remove_prefix(start + 1);
    }
    result.append(line) += '\n';
  }
  result.pop_back();
  return replace_all(replace_all(result, "##[", "##\\x5b"), "##vso[", "##vso\\x5b");
}

std::string escape_xml(std::string_view text) {
  std::string result;
  for (const char byte : printable(text)) {
    if (contains("<>&\"'", {&byte, 1})) {
      result += concat("&#", static_cast<int>(byte), ';');
    } else {
      result += byte;
    }
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  const std::string safe = printable(text);
  std::vector<std::string> words;
  for (const std::string_view word : split(safe, ' ')) {
    words.push_back(may_become_link(word) ? code_span(word) : with_backslashes(word));
  }
  return join(words, " ");
}

std::string escape_uri(std::string_view path) {
  std::string result;
  for (const char byte : path) {
    const bool kept = is_alphanumeric(byte) || contains("-._~/", {&byte, 1});
    result += kept ? std::string(1, byte) : '%' + two_digits(byte, "0123456789ABCDEF");
  }
  return result;
}

}  // namespace linkclash::report
