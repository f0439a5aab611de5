// Where string literals end, and what their escapes mean.
#include <charconv>

#include "scanner.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr int deepest_field = 20;

std::size_t nested_string_end(std::string_view text, std::size_t quote, int depth);

bool is_formatted(std::string_view text, std::size_t quote) {
  std::size_t start = quote;
  while (start > 0 && quote - start < 3 && is_name_character(text[start - 1])) --start;
  if (start == quote) return false;
  const std::string_view prefix = text.substr(start, quote - start);
  return prefix.size() <= 2 && prefix.find_first_not_of("fFtTrR") == npos && prefix.find_first_of("fFtT") != npos;
}

/// Since Python 3.12 a field is ordinary code: it may hold comments, and strings in the same quotes.
std::size_t nested_field_end(std::string_view text, std::size_t brace, int depth) {
  if (depth > deepest_field) return npos;
  int brackets = 0;
  bool in_format = false;
  for (std::size_t position = brace + 1; position < text.size();) {
    const char character = text[position];
    if (character == '}' && brackets == 0) return position + 1;
    if (in_format) {
      position = character == '{' ? nested_field_end(text, position, depth + 1) : position + 1;
    } else if (character == '"' || character == '\'') {
      position = nested_string_end(text, position, depth + 1);
    } else if (character == '#') {
      position = text.find('\n', position);
    } else {
      if (character == '(' || character == '[' || character == '{') ++brackets;
      if (character == ')' || character == ']' || character == '}') --brackets;
      in_format = character == ':' && brackets == 0;
      ++position;
    }
  }
  return npos;
}

/// Docstrings are much of a package's source, so this goes from quote to quote.
std::size_t long_string_end(std::string_view text, std::size_t body, std::string_view delimiter) {
  for (std::size_t close = text.find(delimiter, body); close != npos; close = text.find(delimiter, close + 1)) {
    std::size_t backslashes = 0;
    while (text[close - backslashes - 1] == '\\') ++backslashes;
    if (backslashes % 2 == 0) return close + delimiter.size();
  }
  return npos;
}

std::size_t nested_string_end(std::string_view text, std::size_t quote, int depth) {
  const char mark = text[quote];
  const auto is_triple = [&](std::size_t at) {
    return at + 2 < text.size() && text[at + 1] == mark && text[at + 2] == mark;
  };
  const std::size_t width = is_triple(quote) ? 3 : 1;
  const bool formatted = is_formatted(text, quote);
  if (width == 3 && !formatted) return long_string_end(text, quote + width, text.substr(quote, width));
  for (std::size_t position = quote + width; position < text.size();) {
    const char character = text[position];
    if (character == mark && (width == 1 || is_triple(position))) return position + width;
    if (character == '\n' && width == 1) return npos;
    const bool brace_follows = formatted && position + 1 < text.size() && text[position + 1] == '{';
    if (character == '\\') {
      position += brace_follows ? 1 : 2;
    } else if (character == '{' && formatted) {
      position = brace_follows ? position + 2 : nested_field_end(text, position, depth);
    } else {
      ++position;
    }
  }
  return npos;
}

/// Appends the character that the digits name, and returns how many there were.
std::size_t append_code(std::string& text, std::string_view digits, int base) {
  std::uint32_t code = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
  append_utf8(text, code);
  return static_cast<std::size_t>(parsed.ptr - digits.data());
}

}  // namespace

std::size_t string_end(std::string_view text, std::size_t quote) { return nested_string_end(text, quote, 0); }

std::size_t field_end(std::string_view text, std::size_t brace) { return nested_field_end(text, brace, 0); }

void append_utf8(std::string& text, std::uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned following = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> following) | (code >> (6 * following)));
  for (unsigned index = following; index-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * index)) & 0x3FU));
}

std::string unescape(std::string_view literal) {
  constexpr std::string_view letters = "\\'\"abfnrtv";
  constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
  std::string text;
  for (std::size_t position = 0; position < literal.size(); ++position) {
    if (literal[position] != '\\' || position + 1 == literal.size()) {
      text += literal[position];
      continue;
    }
    const char letter = literal[++position];
    if (const std::size_t simple = letters.find(letter); simple != npos) {
      text += meanings[simple];
    } else if (const std::size_t width = std::string_view("xuU").find(letter); width != npos) {
      position += append_code(text, literal.substr(position + 1, std::size_t{2} << width), 16);
    } else if (letter >= '0' && letter <= '7') {
      position += append_code(text, literal.substr(position, 3), 8) - 1;
    } else if (letter != '\n') {
      text += {'\\', letter};
    }
  }
  return text;
}

}  // namespace linkclash::python
