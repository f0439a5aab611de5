#include "linkclash/ruleset/rule_set.hpp"

#include <unistd.h>

#include <array>
#include <climits>

#include "embedded.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/severity.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::ruleset {
namespace {

constexpr std::uint64_t largest_file = 16 << 20;
const std::vector<std::string_view> kinds = {"abi", "checks", "crashes", "hints", "libraries", "runtimes", "stacks"};

Rule read_rule(const Table& table) {
  table.allow({"id", "family", "severity", "summary", "explanation", "fix", "upstream"});
  return {.id = table.text("id"),
          .family = table.choice("family", {"loading", "openmp", "import-order", "static-copies", "builds", "installs",
                                            "release", "policy"}),
          .severity = *parse_severity(table.choice("severity", {"note", "warning", "error"})),
          .summary = table.text("summary"),
          .explanation = std::string(trim(table.text("explanation"))),
          .fix = std::string(trim(table.text("fix"))),
          .upstream = std::string(trim(table.text_or("upstream")))};
}

std::string setting_in(const Table& table) {
  if (table.has("if_variable") && !contains(table.text("if_variable"), "=")) {
    table.refuse("if_variable", "'if_variable' must be KEY=VALUE");
  }
  return table.text_or("if_variable");
}

LibraryHint read_library_hint(const Table& table) {
  table.allow({"library", "exports", "if_loaded", "if_variable", "names", "opens", "opens_all", "folder_variable",
               "global", "only_if_asked", "reason"});
  return {.library = table.text("library"),
          .exports = table.texts("exports"),
          .if_loaded = table.text_or("if_loaded"),
          .if_variable = setting_in(table),
          .names = table.texts("names"),
          .opens = table.texts("opens"),
          .opens_all = table.texts("opens_all"),
          .folder_variable = table.text_or("folder_variable"),
          .global = table.flag("global"),
          .only_if_asked = table.flag("only_if_asked"),
          .reason = std::string(trim(table.text_or("reason")))};
}

ModuleHint read_module_hint(const Table& table) {
  table.allow({"module", "imports", "opens", "names", "if_variable", "calls", "global", "later", "reason"});
  return {.module = table.text("module"),
          .imports = table.texts("imports"),
          .opens = table.texts("opens"),
          .names = table.texts("names"),
          .if_variable = setting_in(table),
          .calls = table.texts("calls"),
          .global = table.flag("global"),
          .later = table.flag("later"),
          .reason = std::string(trim(table.text_or("reason")))};
}

Stack read_stack(const Table& table) {
  table.allow({"name", "requirements"});
  return {table.text("name"), table.texts("requirements")};
}

void add_file(RuleSet& set, std::string_view kind, const Table& table) {
  if (kind == "checks") {
    set.rules.push_back(read_rule(table));
  } else if (kind == "libraries") {
    set.libraries.push_back(read_library(table));
  } else if (kind == "runtimes") {
    set.runtime_files.push_back(table);
  } else if (kind == "abi") {
    set.abi_files.push_back(table);
  } else if (kind == "stacks") {
    table.allow({"stack"});
    for (const Table& stack : table.tables("stack")) set.stacks.push_back(read_stack(stack));
  } else if (kind == "hints") {
    table.allow({"library", "module"});
    for (const Table& hint : table.tables("library")) set.library_hints.push_back(read_library_hint(hint));
    for (const Table& hint : table.tables("module")) set.module_hints.push_back(read_module_hint(hint));
  } else {
    set.crashes.push_back(table);
  }
}

/// A file that is not in a folder of its kind shows the kind by its keys.
std::string_view kind_of(const Table& table) {
  if (table.has("id") || table.has("severity")) return "checks";
  if (table.has("library") || table.has("module")) return "hints";
  if (table.has("runtime")) return "runtimes";
  if (table.has("stack")) return "stacks";
  if (std::ranges::any_of(Abi::keys(), [&](std::string_view key) { return table.has(key); })) return "abi";
  return table.has("crash") ? "crashes" : "libraries";
}

std::string absolute(const std::string& path) {
  std::array<char, PATH_MAX> current{};
  return getcwd(current.data(), current.size()) != nullptr ? join_path(current.data(), path) : path;
}

Table read_file(const source::Tree& tree, const std::string& path) {
  Blob content;
  try {
    if (tree.status(absolute(path)).size > largest_file) fail("it is too large for a rule file");
    content = tree.read(absolute(path));
  } catch (const Error& error) {
    fail(path, ": ", error.what());
  }
  return Table::parse(content.data, path);
}

/// Returns how many files it read. `kind` is empty for the folder that the user named.
std::size_t add_folder(RuleSet& set, const source::Tree& tree, const std::string& folder, std::string_view kind) {
  std::size_t count = 0;
  for (const source::DirectoryEntry& entry : tree.list(absolute(folder))) {
    const std::string path = join_path(folder, entry.name);
    if (entry.name.starts_with('.')) continue;  // Editors' locks, and the "._" files that macOS leaves.
    if (lower(entry.name).ends_with(".toml")) {
      const Table table = read_file(tree, path);
      add_file(set, kind.empty() ? kind_of(table) : kind, table);
      ++count;
    } else if (kind.empty() && has(kinds, entry.name)) {
      count += add_folder(set, tree, path, entry.name);
    }
  }
  return count;
}

RuleSet read_folder(const std::string& folder) {
  const auto tree = source::host_tree();
  if (!tree->is_directory(absolute(folder))) fail(folder, ": no such folder of rules");
  RuleSet set;
  if (add_folder(set, *tree, folder, {}) == 0) {
    fail(folder, ": no .toml file here, or in ", in_words({kinds.begin(), kinds.end()}, kinds.size()));
  }
  return set;
}

/// Puts `later` first, and drops the earlier entries of the same names.
template <typename Entry>
void replace(std::vector<Entry>& entries, std::vector<Entry> later, std::string Entry::* name) {
  std::erase_if(entries, [&](const Entry& entry) { return std::ranges::count(later, entry.*name, name) > 0; });
  entries.insert(entries.begin(), std::make_move_iterator(later.begin()), std::make_move_iterator(later.end()));
}

template <typename Entry>
void sort_keeping_last(std::vector<Entry>& entries, std::string Entry::* name) {
  std::ranges::reverse(entries);
  std::ranges::stable_sort(entries, {}, name);
  entries.erase(std::ranges::unique(entries, {}, name).begin(), entries.end());
}

template <typename Entry>
const Entry* find(const std::vector<Entry>& entries, std::string Entry::* name, std::string_view wanted) {
  const auto found = std::ranges::find(entries, wanted, name);
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

const Rule* RuleSet::find_rule(std::string_view id) const { return find(rules, &Rule::id, id); }

const Library* RuleSet::find_library(std::string_view name) const { return find(libraries, &Library::name, name); }

RuleSet load_rules(const std::vector<std::string>& folders) {
  RuleSet set;
  const auto files = embedded_files();
  std::vector<std::optional<Table>> tables(files.size());
  parallel_for(files.size(), [&](std::size_t index) {
    tables[index] = Table::parse(files[index].text, concat("rules/", files[index].path));
  });
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (const std::optional<Table>& table = tables[index]) add_file(set, dir_name(files[index].path), *table);
  }
  for (const std::string& folder : folders) {
    RuleSet more = read_folder(folder);
    replace(set.rules, std::move(more.rules), &Rule::id);
    replace(set.libraries, std::move(more.libraries), &Library::name);
    replace(set.library_hints, std::move(more.library_hints), &LibraryHint::library);
    replace(set.module_hints, std::move(more.module_hints), &ModuleHint::module);
    replace(set.stacks, std::move(more.stacks), &Stack::name);
    set.abi_files.insert(set.abi_files.end(), more.abi_files.begin(), more.abi_files.end());
    set.crashes.insert(set.crashes.end(), more.crashes.begin(), more.crashes.end());
    set.runtime_files.insert(set.runtime_files.end(), more.runtime_files.begin(), more.runtime_files.end());
  }
  set.runtimes = read_runtimes(set.runtime_files);
  for (const Table& file : set.abi_files) set.abi.add(file);
  sort_keeping_last(set.rules, &Rule::id);
  sort_keeping_last(set.libraries, &Library::name);
  return set;
}

}  // namespace linkclash::ruleset
