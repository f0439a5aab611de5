#include "linkclash/ruleset/runtimes.hpp"

#include <map>

#include "linkclash/base/text.hpp"

namespace linkclash::ruleset {
namespace {

/// Every calling convention that is decoded passes this many in registers.
constexpr std::int64_t arguments_in_registers = 6;

template <typename Item>
void append(std::vector<Item>& items, const Table& table, std::string_view key) {
  for (const std::string& text : table.texts(key)) items.emplace_back(text);
}

bool starts_with_any(std::string_view text, const std::vector<std::string>& prefixes) {
  return std::ranges::any_of(prefixes, [text](const std::string& prefix) { return text.starts_with(prefix); });
}

Allocator read_allocator(const Table& table) {
  table.allow({"title", "allocates", "releases", "others", "libraries", "handovers", "loads_late", "containers"});
  Allocator allocator{.title = table.text("title"),
                      .others = table.texts("others"),
                      .libraries = table.texts("libraries"),
                      .handovers = table.texts("handovers"),
                      .loads_late = table.flag("loads_late"),
                      .containers = table.texts("containers")};
  append(allocator.allocates, table, "allocates");
  append(allocator.releases, table, "releases");
  if (allocator.allocates.empty()) table.refuse("allocates", "an allocator needs 'allocates'");
  return allocator;
}

Locale read_locale(const Table& table) {
  table.allow({"library", "soname", "facet_ids", "numberer", "counter", "numbered", "used_by"});
  Locale locale{.library = table.text("library"),
                .soname = Name(table.text("soname")),
                .numberer = Name(table.text("numberer")),
                .counter = Name(table.text("counter")),
                .numbered = table.texts("numbered"),
                .used_by = table.texts("used_by")};
  append(locale.facet_ids, table, "facet_ids");
  return locale;
}

LayoutBreak::Sign read_sign(const Table& layout, std::string_view key) {
  const std::optional<Table> table = layout.table(key);
  if (!table) {
    if (!layout.has("since_gcc")) layout.refuse(key, "a layout break needs 'since_gcc', or both 'old' and 'current'");
    return {};
  }
  table->allow({"mentions", "built_with"});
  return {table->text("mentions"), table->text("built_with")};
}

LayoutBreak read_layout_break(const Table& table) {
  table.allow({"type", "prefixes", "since_gcc", "old", "current", "fatal_when_current"});
  return {.type = table.text("type"),
          .prefixes = table.texts("prefixes"),
          .since_gcc = table.text_or("since_gcc"),
          .old = read_sign(table, "old"),
          .current = read_sign(table, "current"),
          .fatal_when_current = table.texts("fatal_when_current")};
}

OpenMp::Fork read_fork(const Table& table) {
  table.allow({"call", "region"});
  OpenMp::Fork fork{table.text("call")};
  if (const std::optional<std::int64_t> region = table.number("region")) {
    if (*region < 0 || *region >= arguments_in_registers)
      table.refuse("region", concat("'region' must be from 0 to ", arguments_in_registers - 1));
    fork.region = static_cast<std::size_t>(*region);
  }
  return fork;
}

OpenMp::Registration read_registration(const Table& table) {
  table.allow({"key", "key_with_user", "complaint", "override", "truths", "merged_template"});
  return {.key = table.text("key"),
          .key_with_user = table.text("key_with_user"),
          .complaint = table.text("complaint"),
          .override = table.text("override"),
          .truths = table.texts("truths"),
          .merged_template = table.text("merged_template")};
}

void add_openmp(OpenMp& openmp, const Table& table) {
  table.allow({"prefixes", "stateless", "team_calls", "forks", "registration", "maker"});
  append(openmp.prefixes, table, "prefixes");
  append(openmp.stateless, table, "stateless");
  append(openmp.team_calls, table, "team_calls");
  for (const Table& fork : table.tables("forks")) openmp.forks.push_back(read_fork(fork));
  if (const auto registration = table.table("registration")) openmp.registration = read_registration(*registration);
  for (const Table& maker : table.tables("maker")) {
    maker.allow({"name", "library", "file", "registers", "survives_fork"});
    openmp.makers.push_back({maker.text("name"), maker.text("library"), maker.text("file"), maker.flag("registers"),
                             maker.flag("survives_fork")});
  }
}

void add_file(Runtimes& runtimes, const Table& table) {
  table.allow({"runtime", "libraries", "replaceable", "everyday_names", "allocator", "system_heap", "locale",
               "layout_break", "openmp"});
  append(runtimes.libraries, table, "libraries");
  append(runtimes.replaceable, table, "replaceable");
  append(runtimes.everyday_names, table, "everyday_names");
  for (const Table& allocator : table.tables("allocator")) runtimes.allocators.push_back(read_allocator(allocator));
  if (const auto heap = table.table("system_heap")) {
    heap->allow({"marks", "reached_through"});
    append(runtimes.system_heap.marks, *heap, "marks");
    append(runtimes.system_heap.reached_through, *heap, "reached_through");
  }
  if (const auto locale = table.table("locale")) runtimes.locale = read_locale(*locale);
  for (const Table& layout : table.tables("layout_break")) runtimes.layout_breaks.push_back(read_layout_break(layout));
  if (const auto openmp = table.table("openmp")) add_openmp(runtimes.openmp, *openmp);
}

}  // namespace

bool LayoutBreak::covers(std::string_view symbol) const { return starts_with_any(symbol, prefixes); }

bool OpenMp::is_call(std::string_view symbol) const {
  // Most symbols are C++'s, and every one is asked about.
  return !symbol.starts_with("_Z") && starts_with_any(symbol, prefixes);
}

const OpenMp::Fork* OpenMp::find_fork(std::string_view symbol) const {
  const auto found = std::ranges::find_if(forks, [&](const Fork& fork) { return matches_pattern(fork.call, symbol); });
  return found != forks.end() ? &*found : nullptr;
}

bool Runtimes::is_allocation(Name symbol) const {
  return std::ranges::any_of(allocators, [symbol](const Allocator& allocator) {
    return has(allocator.allocates, symbol) || has(allocator.releases, symbol) || matches_any(allocator.others, symbol);
  });
}

Runtimes read_runtimes(const std::vector<Table>& files) {
  std::map<std::string, const Table*> by_name;
  for (const Table& file : files) by_name[file.text("runtime")] = &file;
  Runtimes runtimes;
  for (const auto& [name, file] : by_name) add_file(runtimes, *file);
  return runtimes;
}

}  // namespace linkclash::ruleset
