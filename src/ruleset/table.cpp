#include "linkclash/ruleset/table.hpp"

#include <numeric>

#include "linkclash/base/error.hpp"
#include "linkclash/ruleset/regex.hpp"
#include "toml.hpp"

namespace linkclash::ruleset {
namespace {

const toml::table& as_table(const void* table) { return *static_cast<const toml::table*>(table); }

/// A list's items, or a lone value.
std::vector<const toml::node*> items_of(const toml::node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node->as_array()) items.push_back(&item);
  return items;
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

/// toml++ limits how deep values nest, but not keys, and it recurses on the tables that either makes.
void refuse_deep_keys(std::string_view line, std::string_view file, int number) {
  constexpr std::ptrdiff_t most_parts = 32;
  if (std::ranges::count(line, '.') < most_parts) return;
  static const Regex parts(concat(R"((?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')[ \t]*+){)", most_parts, '}'));
  if (parts.find(line)) fail(file, ':', number, ": a key has over ", most_parts, " dotted parts");
}

}  // namespace

struct Table::Document {
  std::string file;
  toml::table root;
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
    toml::table root = toml::parse(clean);
    const auto document = std::make_shared<const Document>(Document{std::move(file), std::move(root)});
    return {document, &document->root};
  } catch (const toml::parse_error& error) {
    fail(file, ':', error.source().begin.line, ": not valid TOML: ", error.description());
  }
}

void Table::allow(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (!linkclash::has(known, key)) refuse(key, concat("unknown key '", key, "'", hint_for(key, known)));
  }
}

bool Table::has(std::string_view key) const { return as_table(table_).contains(key); }

std::vector<std::string> Table::keys() const {
  std::vector<const toml::key*> found;
  for (const auto& entry : as_table(table_)) found.push_back(&entry.first);
  std::ranges::sort(found, [](const auto* a, const auto* b) { return a->source().begin < b->source().begin; });
  std::vector<std::string> names;
  for (const toml::key* key : found) names.emplace_back(key->str());
  return names;
}

std::string Table::text(std::string_view key) const {
  std::string value = text_or(key);
  if (value.empty()) refuse(key, concat("'", key, has(key) ? "' is empty" : "' is missing"));
  return value;
}

std::string Table::text_or(std::string_view key, std::string_view fallback) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::string(fallback);
  if (!node->is_string()) refuse(key, concat("'", key, "' must be text in quotes"));
  return node->as_string()->get();
}

std::string Table::choice(std::string_view key, const std::vector<std::string_view>& words) const {
  std::string word = text(key);
  if (!linkclash::has(words, word)) refuse(key, concat("'", key, "' cannot be '", word, "'", hint_for(word, words)));
  return word;
}

bool Table::flag(std::string_view key, bool fallback) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return fallback;
  if (!node->is_boolean()) refuse(key, concat("'", key, "' must be true or false"));
  return node->as_boolean()->get();
}

std::optional<std::int64_t> Table::number(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_integer()) refuse(key, concat("'", key, "' must be a whole number"));
  return node->as_integer()->get();
}

std::string Table::date(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return {};
  std::optional<toml::date> day = node->value_exact<toml::date>();
  if (node->is_string() && !contains(node->as_string()->get(), ".")) {
    try {
      day = toml::parse(concat("day = ", node->as_string()->get()))["day"].value_exact<toml::date>();
    } catch (const toml::parse_error&) {
      day.reset();
    }
  }
  if (!day) refuse(key, concat("'", key, "' must be a date, as in 2030-01-31"));
  const auto padded = [](int value, int power) { return concat(power + value).substr(1); };
  return concat(padded(day->year, 10000), '-', padded(day->month, 100), '-', padded(day->day, 100));
}

std::vector<std::string> Table::texts(std::string_view key) const {
  std::vector<std::string> values;
  for (const toml::node* item : items_of(as_table(table_).get(key))) {
    if (!item->is_string()) refuse(key, concat("'", key, "' must be a list of texts in quotes"));
    values.push_back(item->as_string()->get());
  }
  return values;
}

std::vector<std::int64_t> Table::numbers(std::string_view key) const {
  std::vector<std::int64_t> values;
  for (const toml::node* item : items_of(as_table(table_).get(key))) {
    if (!item->is_integer()) refuse(key, concat("'", key, "' must be a list of whole numbers"));
    values.push_back(item->as_integer()->get());
  }
  return values;
}

std::vector<Table> Table::tables(std::string_view key) const {
  std::vector<Table> values;
  for (const toml::node* item : items_of(as_table(table_).get(key))) {
    if (!item->is_table()) refuse(key, concat("'", key, "' must be a list of tables, each under [[", key, "]]"));
    values.push_back({document_, item->as_table()});
  }
  return values;
}

std::optional<Table> Table::table(std::string_view key) const {
  const toml::node* node = as_table(table_).get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) refuse(key, concat("'", key, "' must be a table"));
  return Table(document_, node->as_table());
}

const std::string& Table::file() const { return document_->file; }

int Table::line(std::string_view key) const {
  const toml::table& own = as_table(table_);
  const auto entry = own.find(key);
  const toml::source_region& place = entry == own.end() ? own.source() : entry->first.source();
  return std::max(1, static_cast<int>(place.begin.line));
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
