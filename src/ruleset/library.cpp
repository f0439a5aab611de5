#include "linkclash/ruleset/library.hpp"

#include "linkclash/base/text.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::ruleset {
namespace {

std::vector<std::string> words(const Table& table, std::string_view key) {
  std::vector<std::string> values = table.texts(key);
  if (has(values, "")) table.refuse(key, concat("'", key, "' holds an empty text"));
  return values;
}

std::vector<std::string> required_words(const Table& table, std::string_view key) {
  std::vector<std::string> values = words(table, key);
  if (values.empty()) table.refuse(key, concat("'", key, "' needs at least one entry"));
  return values;
}

std::size_t count(const Table& table, std::string_view key, std::size_t fallback) {
  const std::optional<std::int64_t> value = table.number(key);
  if (value && *value < 1) table.refuse(key, concat("'", key, "' must be 1 or more"));
  return value ? static_cast<std::size_t>(*value) : fallback;
}

std::vector<std::int64_t> read_places(const Table& table) {
  std::vector<std::int64_t> places = table.numbers("places");
  if (!places.empty() && (places.back() < 1 || !std::ranges::is_sorted(places, std::greater()))) {
    table.refuse("places", "'places' must be positive and falling, as in [10000, 100, 1]");
  }
  return places;
}

Regex capturing(const Table& table, std::string_view key) {
  Regex regex = read_regex(table, key);
  if (regex.group_count() == 0) table.refuse(key, concat("'", key, "' needs a group in parentheses"));
  return regex;
}

/// Adds the ways that the Itanium ABI starts the name of a function, variable, vtable or guard in a namespace.
void add_namespace(std::vector<std::string>& patterns, std::string_view name) {
  std::string scope;
  for (const std::string_view part : split(name, ':')) {
    if (!part.empty()) scope += concat(part.size(), part);
  }
  for (const char* start : {"N", "NK", "TVN", "TIN", "TSN", "ZN", "ZNK", "GVN", "GVZN"}) {
    patterns.push_back(concat("_Z", start, scope, '*'));
  }
}

VersionSource read_version(const Table& table) {
  using Kind = VersionSource::Kind;
  table.allow({"pattern", "near", "within", "symbol", "places", "fields", "names", "file", "function", "user_of"});
  VersionSource source;
  if (table.has("function") || table.has("user_of")) {
    table.allow({"function", "user_of", "pattern", "places", "fields"});
    source.kind = Kind::code;
    source.symbol = table.text_or("function");
    source.near = table.text_or("user_of");
    source.places = read_places(table);
    source.fields = count(table, "fields", 0);
    source.pattern = capturing(table, "pattern");
    if (table.has("user_of") && source.near.size() < searchable_length)
      table.refuse("user_of", concat("'user_of' needs at least ", searchable_length, " bytes"));
  } else if (table.has("symbol")) {
    table.allow({"symbol", "pattern", "places", "fields"});
    source.kind = Kind::symbol;
    source.symbol = table.text("symbol");
    source.places = read_places(table);
    source.fields = count(table, "fields", 0);
    if (source.places.empty() && source.fields == 0) source.pattern = capturing(table, "pattern");
  } else if (table.has("names") || table.has("file")) {
    const char* key = table.has("names") ? "names" : "file";
    table.allow({key});
    source.kind = table.has("names") ? Kind::names : Kind::file;
    source.pattern = capturing(table, key);
  } else {
    table.allow({"pattern", "near", "within"});
    source.pattern = capturing(table, "pattern");
    source.near = table.text_or("near");
    source.within = count(table, "within", 200);
    if (table.has("near") && source.near.size() < searchable_length) {
      table.refuse("near", concat("'near' needs at least ", searchable_length, " bytes"));
    }
  }
  return source;
}

VersionHeader read_header(const Table& table) {
  table.allow({"file", "macros", "places"});
  return {table.text("file"), required_words(table, "macros"), read_places(table)};
}

Family read_family(const Table& table) {
  table.allow({"name", "symbols", "stable_since", "shared_with_needs"});
  return {table.text("name"), required_words(table, "symbols"),
          table.has("stable_since") ? table.text("stable_since") : "", table.flag("shared_with_needs")};
}

Registry read_registry(const Table& table) {
  table.allow({"item", "through", "symbol", "string", "strings_also_in", "once_when_shared", "hex_escapes", "effect"});
  if (!table.has("symbol") && !table.has("string")) table.refuse({}, "a registry needs 'symbol' or 'string'");
  return {.item = table.text("item"),
          .through = required_words(table, "through"),
          .symbol = table.has("symbol") ? capturing(table, "symbol") : Regex(),
          .string = table.has("string") ? capturing(table, "string") : Regex(),
          .strings_also_in = words(table, "strings_also_in"),
          .once_when_shared = table.flag("once_when_shared"),
          .hex_escapes = table.flag("hex_escapes"),
          .effect = table.text("effect")};
}

void check_signature(const Table& table, const Library& library) {
  if (library.markers.empty() && library.strings.empty()) table.refuse({}, "a library needs 'markers' or 'strings'");
  if (library.needs_version && library.versions.empty()) table.refuse("needs_version", "there is no [[version]]");
  if (library.strings.empty()) return;
  if (library.strings_needed > library.strings.size()) {
    table.refuse("strings_needed", "'strings_needed' is more than the number of 'strings'");
  }
  if (std::ranges::none_of(library.strings, [](const std::string& text) { return text.size() >= searchable_length; })) {
    table.refuse("strings", concat("one of 'strings' needs at least ", searchable_length, " bytes"));
  }
}

}  // namespace

Library read_library(const Table& table) {
  table.allow({"name", "files", "symbols", "namespaces", "markers", "strings", "strings_needed", "needs_version",
               "supersedes", "stable_parts", "handles", "capsules", "handle_check", "age_check", "handles_are_private",
               "version", "header", "family", "registry"});
  Library library;
  library.name = table.text("name");
  library.files = words(table, "files");
  library.symbols = words(table, "symbols");
  for (const std::string& name : words(table, "namespaces")) add_namespace(library.symbols, name);
  library.markers = words(table, "markers");
  library.strings = words(table, "strings");
  library.strings_needed = count(table, "strings_needed", std::min<std::size_t>(2, library.strings.size()));
  library.needs_version = table.flag("needs_version");
  library.supersedes = words(table, "supersedes");
  library.stable_parts = static_cast<int>(count(table, "stable_parts", 1));
  library.handles = words(table, "handles");
  library.age_check = table.text_or("age_check");
  library.capsules = words(table, "capsules");
  library.handle_check = table.text_or("handle_check");
  library.handles_are_private = table.flag("handles_are_private");
  for (const Table& part : table.tables("version")) library.versions.push_back(read_version(part));
  for (const Table& part : table.tables("header")) library.headers.push_back(read_header(part));
  for (const Table& part : table.tables("family")) library.families.push_back(read_family(part));
  for (const Table& part : table.tables("registry")) library.registries.push_back(read_registry(part));
  check_signature(table, library);
  return library;
}

std::string unpack_version(std::uint64_t number, const std::vector<std::int64_t>& places) {
  std::vector<std::string> parts;
  for (const std::int64_t place : places) {
    parts.push_back(concat(number / static_cast<std::uint64_t>(place)));
    number %= static_cast<std::uint64_t>(place);
  }
  return join(parts, ".");
}

}  // namespace linkclash::ruleset
