#include "linkclash/ruleset/table.hpp"

#include <numeric>

#include "linkclash/base/error.hpp"
#include "linkclash/base/toml_text.hpp"
#include "linkclash/ruleset/regex.hpp"
#include "toml.hpp"

namespace linkclash::ruleset {
namespace {

const TomlValue& as_value(const void* table) { return *static_cast<const TomlValue*>(table); }

/// Null if the key is missing.
const TomlValue* value_at(const void* table, std::string_view key) {
  const auto& entries = as_value(table).as_table();
  const auto entry = entries.find(std::string(key));
  return entry == entries.end() ? nullptr : &entry->second;
}

/// A list's items, or a lone value.
std::vector<const TomlValue*> items_of(const TomlValue* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const TomlValue*> items;
  for (const TomlValue& item : node->as_array()) items.push_back(&item);
  return items;
}

/// The line and column where it starts. A value starts on the line of its key.
std::pair<std::size_t, std::size_t> place_of(const TomlValue& value) {
  if (value.is_array_of_tables()) return place_of(value.as_array().front());
  const toml::source_location place = value.location();
  return {place.first_line_number(), place.first_column_number()};
}

auto parse_toml(std::string_view text) {
  text = without_opening_comment(text);
  return toml::try_parse<TomlTypes>(std::vector<unsigned char>(text.begin(), text.end()), "", toml::spec::v(1, 0, 0));
}

/// The parser cannot say where it was, so this finds the shortest start of the text that is already too deep.
std::ptrdiff_t line_nested_too_deeply(std::string_view text) {
  const auto is_shallow = [&](const char& last) {
    try {
      std::ignore = parse_toml({text.data(), &last + 1});
      return true;
    } catch (const NestedTooDeeply&) {
      return false;
    }
  };
  return 1 + std::count(text.begin(), std::ranges::partition_point(text, is_shallow), '\n');
}

[[noreturn]] void refuse_syntax(std::string_view file, const toml::error_info& error) {
  // A title starts with the name of the function that gave up, as in "toml::parse_key: ".
  std::string_view cause = error.title();
  if (const std::size_t colon = cause.find(": "); contains(cause.substr(0, colon), "toml::") && colon < cause.size()) {
    cause.remove_prefix(colon + 2);
  }
  const std::size_t line = error.locations().empty() ? 1 : error.locations().front().first.first_line_number();
  fail(file, ':', line, ": not valid TOML: ", trim(cause));
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

std::string hint_for(std::string_view word, const std::vector<std::string_view>& known) {
  const std::string nearest = did_you_mean(word, known);
  return nearest.empty() ? concat("; use one of ", join({known.begin(), known.end()}, ", ")) : nearest;
}

/// toml11 recurses on the tables that a dotted key makes.
void refuse_deep_keys(std::string_view line, std::string_view file, int number) {
  constexpr std::ptrdiff_t most_parts = 32;
  if (std::ranges::count(line, '.') < most_parts) return;
  static const Regex parts(concat(R"((?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')[ \t]*+){)", most_parts, '}'));
  if (parts.find(line)) fail(file, ':', number, ": a key has over ", most_parts, " dotted parts");
}

}  // namespace

struct Table::Document {
  std::string file;
  TomlValue root;
};

Table Table::parse(std::string_view text, std::string file) {
  if (has_utf16_mark(text) || contains(text.substr(0, 2), {"\0", 1})) {
    fail(file, ":1: this file is UTF-16, and TOML must be saved as UTF-8");
  }
  std::string clean;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    refuse_deep_keys(line, file, ++number);
    clean.append(line).append("\n");
  }
  try {
    auto parsed = parse_toml(clean);
    if (parsed.is_err()) refuse_syntax(file, parsed.as_err().at(0));
    const auto document = std::make_shared<const Document>(Document{std::move(file), std::move(parsed.as_ok())});
    return {document, &document->root};
  } catch (const NestedTooDeeply&) {
    fail(file, ':', line_nested_too_deeply(clean), ": arrays or tables are nested too deeply");
  }
}

void Table::allow(const std::vector<std::string_view>& known) const {
  // Finding the keys' places is slow, and matters only for a refusal.
  const auto is_known = [&](const auto& entry) { return linkclash::has(known, entry.first); };
  if (std::ranges::all_of(as_value(table_).as_table(), is_known)) return;
  for (const std::string& key : keys()) {
    if (!linkclash::has(known, key)) refuse(key, concat("unknown key '", key, "'", hint_for(key, known)));
  }
}

bool Table::has(std::string_view key) const { return value_at(table_, key) != nullptr; }

std::vector<std::string> Table::keys() const {
  std::multimap<std::pair<std::size_t, std::size_t>, std::string> by_place;
  for (const auto& [key, value] : as_value(table_).as_table()) by_place.emplace(place_of(value), key);
  std::vector<std::string> names;
  for (const auto& entry : by_place) names.push_back(entry.second);
  return names;
}

std::string Table::text(std::string_view key) const {
  std::string value = text_or(key);
  if (value.empty()) refuse(key, concat("'", key, has(key) ? "' is empty" : "' is missing"));
  return value;
}

std::string Table::text_or(std::string_view key, std::string_view fallback) const {
  const TomlValue* node = value_at(table_, key);
  if (node == nullptr) return std::string(fallback);
  if (!node->is_string()) refuse(key, concat("'", key, "' must be text in quotes"));
  return node->as_string();
}

std::string Table::choice(std::string_view key, const std::vector<std::string_view>& words) const {
  std::string word = text(key);
  if (!linkclash::has(words, word)) refuse(key, concat("'", key, "' cannot be '", word, "'", hint_for(word, words)));
  return word;
}

bool Table::flag(std::string_view key, bool fallback) const {
  const TomlValue* node = value_at(table_, key);
  if (node == nullptr) return fallback;
  if (!node->is_boolean()) refuse(key, concat("'", key, "' must be true or false"));
  return node->as_boolean();
}

std::optional<std::int64_t> Table::number(std::string_view key) const {
  const TomlValue* node = value_at(table_, key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_integer()) refuse(key, concat("'", key, "' must be a whole number"));
  return node->as_integer();
}

std::string Table::date(std::string_view key) const {
  const TomlValue* node = value_at(table_, key);
  if (node == nullptr) return {};
  std::optional<toml::local_date> day;
  if (node->is_local_date()) day = node->as_local_date();
  if (node->is_string() && node->as_string().find_first_not_of("0123456789-") == std::string::npos) {
    const auto parsed = parse_toml(concat("day = ", node->as_string()));
    if (parsed.is_ok() && parsed.as_ok().at("day").is_local_date()) day = parsed.as_ok().at("day").as_local_date();
  }
  if (!day) refuse(key, concat("'", key, "' must be a date, as in 2030-01-31"));
  const auto padded = [](int value, int power) { return concat(power + value).substr(1); };
  return concat(padded(day->year, 10000), '-', padded(day->month + 1, 100), '-', padded(day->day, 100));
}

std::vector<std::string> Table::texts(std::string_view key) const {
  std::vector<std::string> values;
  for (const TomlValue* item : items_of(value_at(table_, key))) {
    if (!item->is_string()) refuse(key, concat("'", key, "' must be a list of texts in quotes"));
    values.push_back(item->as_string());
  }
  return values;
}

std::vector<std::int64_t> Table::numbers(std::string_view key) const {
  std::vector<std::int64_t> values;
  for (const TomlValue* item : items_of(value_at(table_, key))) {
    if (!item->is_integer()) refuse(key, concat("'", key, "' must be a list of whole numbers"));
    values.push_back(item->as_integer());
  }
  return values;
}

std::vector<Table> Table::tables(std::string_view key) const {
  std::vector<Table> values;
  for (const TomlValue* item : items_of(value_at(table_, key))) {
    if (!item->is_table()) refuse(key, concat("'", key, "' must be a list of tables, each under [[", key, "]]"));
    values.push_back({document_, item});
  }
  return values;
}

std::optional<Table> Table::table(std::string_view key) const {
  const TomlValue* node = value_at(table_, key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) refuse(key, concat("'", key, "' must be a table"));
  return Table(document_, node);
}

const std::string& Table::file() const { return document_->file; }

int Table::line(std::string_view key) const {
  const TomlValue* node = value_at(table_, key);
  return std::max(1, static_cast<int>(place_of(node != nullptr ? *node : as_value(table_)).first));
}

void Table::refuse(std::string_view key, std::string_view cause) const { fail(file(), ':', line(key), ": ", cause); }

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
  const std::string folded = lower(word.substr(0, 200));
  std::string_view nearest;
  std::size_t least = std::max<std::size_t>(2, folded.size() / 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (const std::size_t distance = edit_distance(folded, candidate); distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : concat("; did you mean '", nearest, "'?");
}

}  // namespace linkclash::ruleset
