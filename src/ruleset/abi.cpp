#include "linkclash/ruleset/abi.hpp"

#include <algorithm>

#include "linkclash/base/text.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::ruleset {
namespace {

std::vector<Name> names(const Table& table, std::string_view key) {
  const std::vector<std::string> texts = table.texts(key);
  if (texts.empty()) table.refuse(key, concat("'", key, "' needs at least one entry"));
  return {texts.begin(), texts.end()};
}

Regex optional_regex(const Table& table, std::string_view key) {
  return table.has(key) ? read_regex(table, key) : Regex();
}

VersionCheck read_version_check(const Table& table) {
  table.allow({"library", "calls", "arguments", "places", "equal_parts", "own", "exact", "effect"});
  VersionCheck check{
      .library = table.text("library"),
      .calls = names(table, "calls"),
      .arguments = table.numbers("arguments"),
      .places = table.numbers("places"),
      .equal_parts = static_cast<std::size_t>(std::max<std::int64_t>(table.number("equal_parts").value_or(1), 1)),
      .own = optional_regex(table, "own"),
      .exact = optional_regex(table, "exact"),
      .effect = table.text("effect")};
  if (check.arguments.empty() || std::ranges::min(check.arguments) < 0 || std::ranges::max(check.arguments) > 5)
    table.refuse("arguments", "'arguments' needs numbers from 0 to 5");
  if (!check.places.empty() && std::ranges::min(check.places) < 1) table.refuse("places", "'places' must be positive");
  if (!check.own.empty() && check.own.group_count() == 0) table.refuse("own", "'own' needs a group in parentheses");
  return check;
}

Interface read_interface(const Table& table) {
  table.allow(
      {"name", "module", "used", "current", "provider", "effect", "on_use", "level_text", "level_headers", "level"});
  return {.name = table.text("name"),
          .module = table.text("module"),
          .used = table.text("used"),
          .current = table.text("current"),
          .provider = table.text("provider"),
          .effect = table.text("effect"),
          .on_use = table.flag("on_use"),
          .level_text = table.text_or("level_text"),
          .level_headers = table.texts("level_headers"),
          .level = optional_regex(table, "level")};
}

LayoutFlag read_flag(const Table& table) {
  table.allow({"name", "headers", "setting", "c_too"});
  LayoutFlag flag{.name = table.text("name"), .headers = table.texts("headers"), .is_cxx = !table.flag("c_too")};
  for (const Table& setting : table.tables("setting")) {
    setting.allow({"options"});
    flag.settings.push_back(setting.texts("options"));
  }
  return flag;
}

TypeTable read_type_table(const Table& table) {
  table.allow({"name", "imports", "identity", "registrar", "local_bit", "fatal", "effect", "keys", "binder"});
  return {table.text("name"),
          table.text("imports"),
          read_regex(table, "identity"),
          table.has("keys") ? "" : table.text("registrar"),
          static_cast<std::uint8_t>(table.number("local_bit").value_or(0)),
          table.flag("fatal", true),
          table.text("effect"),
          optional_regex(table, "keys"),
          table.has("keys") ? table.text("binder") : ""};
}

SteeringVariable read_variable(const Table& table) {
  table.allow({"name", "library", "names", "reads_older", "effect"});
  return {table.text("name"), table.text("library"), table.choice("names", {"plug-ins", "data"}) == "plug-ins",
          table.flag("reads_older"), table.text("effect")};
}

Unwinder read_unwinder(const Table& table) {
  table.allow({"library", "personality", "calls", "forced_by"});
  return {table.text("library"), Name(table.text("personality")), names(table, "calls"), names(table, "forced_by")};
}

RuntimeFloor read_runtime_floor(const Table& table) {
  table.allow({"library", "since", "imports", "without", "effect", "upstream"});
  return {table.text("library"),       table.text("since"),  Name(table.text("imports")),
          Name(table.text("without")), table.text("effect"), table.text("upstream")};
}

}  // namespace

const std::vector<std::string_view>& Abi::keys() {
  static const std::vector<std::string_view> all = {"version_check", "interface", "flag",         "type_table",
                                                    "variable",      "unwinder",  "runtime_floor"};
  return all;
}

void Abi::add(const Table& file) {
  file.allow(keys());
  for (const Table& table : file.tables("version_check")) version_checks.push_back(read_version_check(table));
  for (const Table& table : file.tables("interface")) interfaces.push_back(read_interface(table));
  for (const Table& table : file.tables("flag")) flags.push_back(read_flag(table));
  for (const Table& table : file.tables("type_table")) type_tables.push_back(read_type_table(table));
  for (const Table& table : file.tables("variable")) variables.push_back(read_variable(table));
  for (const Table& table : file.tables("unwinder")) unwinders.push_back(read_unwinder(table));
  for (const Table& table : file.tables("runtime_floor")) runtime_floors.push_back(read_runtime_floor(table));
}

}  // namespace linkclash::ruleset
