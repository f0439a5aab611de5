// Internal. Small string helpers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linkclash {

namespace detail {
inline std::string_view piece(std::string_view text) { return text; }
template <std::integral Number>
std::string piece(Number value) {
  if constexpr (std::same_as<Number, char>) {
    return std::string(1, value);
  } else {
    return std::to_string(value);
  }
}
std::string concat(std::initializer_list<std::string_view> pieces);
}  // namespace detail

/// Joins strings, names, characters and integers.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  return detail::concat({std::string_view(detail::piece(parts))...});
}

std::string join(const std::vector<std::string>& items, std::string_view separator);
/// "a", "a and b", "a, b and c"; past `limit` items, "a, b and 3 more".
std::string in_words(const std::vector<std::string>& items, std::size_t limit = 4);
/// "1 file", "2 files". The plural adds an s unless it is given.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});
/// Keeps empty fields.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Without the byte order mark that some editors put before UTF-8.
std::string_view without_mark(std::string_view text);
/// Whether it starts with either byte order mark of UTF-16.
bool has_utf16_mark(std::string_view text);
/// Drops a UTF-8 byte order mark, and ends lines at LF, CRLF or CR.
std::vector<std::string_view> split_lines(std::string_view text);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string hex(std::uint64_t value);
std::optional<std::int64_t> parse_integer(std::string_view text);
/// `text.find(part, from)`, and several times quicker in a long text.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);
inline bool contains(std::string_view text, std::string_view part) {
  constexpr std::size_t short_text = 128;
  return (text.size() < short_text ? text.find(part) : find_text(text, part)) != std::string_view::npos;
}
/// `*` matches any run of characters, slashes too, and `?` matches one.
bool matches_pattern(std::string_view pattern, std::string_view text);
bool matches_any(const std::vector<std::string>& patterns, std::string_view text);

/// Compares runs of digits as numbers, so 2.9 is before 2.10, and 2.1 equals 2.1.0. Negative, zero or positive.
int compare_versions(std::string_view left, std::string_view right);
/// A distribution name as PEP 503 compares it.
std::string normal_package_name(std::string_view name);
/// A 64-bit hash that is the same on every machine and in every release.
std::uint64_t stable_hash(std::string_view bytes);

template <typename Items, typename Item>
bool has(const Items& items, const Item& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// Whether `part` of some item equals `value`; `part` is a member or a function.
template <typename Items, typename Value, typename Part>
bool has(const Items& items, const Value& value, Part part) {
  return std::ranges::find(items, value, part) != items.end();
}

/// Appends unless present, so the order of first appearance is kept.
template <typename Item, typename Value>
void add_once(std::vector<Item>& items, const Value& value) {
  if (!has(items, value)) items.emplace_back(value);
}

}  // namespace linkclash
