#include "linkclash/policy/config.hpp"

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/severity.hpp"
#include "linkclash/policy/version_range.hpp"
#include "linkclash/ruleset/table.hpp"

namespace linkclash::policy {
namespace {

using ruleset::Table;

/// Words of a closed set, such as severities, in any letter case.
std::string word(const Table& table, std::string_view key, const std::vector<std::string_view>& words) {
  std::string folded = lower(trim(table.text(key)));
  return has(words, folded) ? folded : table.choice(key, words);
}

Severity severity(const Table& table, std::string_view key) {
  return parse_severity(word(table, key, {"error", "warning", "note"})).value();
}

std::vector<std::string> items(const Table& table, std::string_view key) {
  std::vector<std::string> result;
  for (const std::string& text : table.texts(key)) {
    if (trim(text).empty()) table.refuse(key, concat("'", key, "' holds an empty text"));
    result.emplace_back(trim(text));
  }
  return result;
}

/// A long one is written over several lines.
std::string reason(const Table& table) { return replace_all(trim(table.text_or("reason")), "\n", " "); }

Mention mention(const Table& table, std::string_view key, std::string name) {
  return {std::move(name), concat(table.file(), ':', table.line(key))};
}

std::vector<Mention> mentions(const Table& table, std::string_view key) {
  std::vector<Mention> result;
  for (std::string& name : items(table, key)) result.push_back(mention(table, key, std::move(name)));
  return result;
}

std::string from_folder_of(const Table& table, std::string_view path) {
  return normal_path(join_path(dir_name(table.file()), path));
}

std::vector<std::string> paths(const Table& table, std::string_view key) {
  std::vector<std::string> result = items(table, key);
  for (std::string& path : result) path = from_folder_of(table, path);
  return result;
}

Options read_options(const Table& table) {
  Options options;
  for (const std::string& target : items(table, "targets")) {
    // What has a scheme, as docker:python:3.12 does, is no path.
    const bool has_scheme = target.find(':') < target.find('/');
    options.targets.push_back(has_scheme ? target : from_folder_of(table, target));
  }
  options.python_path = paths(table, "python-path");
  options.sources = paths(table, "source");
  options.mounts = paths(table, "mount");
  options.rule_folders = paths(table, "rules");
  options.provided = items(table, "provided");
  options.exclude = items(table, "exclude");
  options.platform = table.text_or("platform");
  if (const std::optional<Table> variables = table.table("env")) {
    for (const std::string& key : variables->keys()) options.variables.push_back(key + '=' + variables->text_or(key));
  }
  return options;
}

Ignore read_ignore(const Table& table) {
  table.allow({"rule", "package", "path", "symbol", "fingerprint", "reason", "expires"});
  Ignore ignore{mentions(table, "rule"), items(table, "package"),     items(table, "path"),
                items(table, "symbol"),  items(table, "fingerprint"), reason(table),
                table.date("expires"),   {table.file(), table.line()}};
  if (ignore.rules.empty() && ignore.packages.empty() && ignore.paths.empty() && ignore.symbols.empty() &&
      ignore.fingerprints.empty()) {
    table.refuse({}, "an ignore must name a rule, package, path, symbol or fingerprint");
  }
  return ignore;
}

/// `ignore` is a list of rules, or of tables.
void read_ignores(const Table& table, Config& config) {
  std::vector<Table> tables;
  try {
    tables = table.tables("ignore");
  } catch (const Error&) {
    config.disabled = mentions(table, "ignore");
  }
  for (const Table& one : tables) config.ignores.push_back(read_ignore(one));
}

Demand read_demand(const Table& table) {
  Demand demand;
  demand.rule =
      word(table, "rule",
           {"forbidden-library", "multiple-copies", "library-version", "forbidden-export", "incompatible-libraries"});
  std::vector<std::string_view> keys = {demand.rule == "forbidden-export" ? "symbol" : "library"};
  if (demand.rule == "library-version") keys.emplace_back("version");
  const std::vector<std::string_view> required = keys;
  keys.insert(keys.end(), {"rule", "package", "path", "severity", "reason"});
  table.allow(keys);
  for (const std::string_view key : required) {
    if (table.texts(key).empty()) table.refuse(key, concat("a ", demand.rule, " policy needs '", key, "'"));
  }
  demand.libraries = mentions(table, "library");
  demand.version = table.text_or("version");
  demand.symbols = items(table, "symbol");
  demand.packages = items(table, "package");
  demand.paths = items(table, "path");
  if (table.has("severity")) demand.severity = severity(table, "severity");
  demand.reason = reason(table);
  demand.where = {table.file(), table.line()};
  if (demand.rule == "incompatible-libraries" && demand.libraries.size() != 2) {
    table.refuse("library", "'library' must name two libraries, as in [\"mkl\", \"openblas\"]");
  }
  if (table.has("version") && !VersionRange::parse(demand.version)) {
    table.refuse("version", concat("'", demand.version, "' is not a range of versions, such as \">=3.0, <4\""));
  }
  return demand;
}

Config read_settings(const Table& table) {
  table.allow({"targets", "python-path", "source", "mount", "env", "provided", "exclude", "rules", "platform", "select",
               "ignore", "severity", "policy", "fail-on", "allow-incomplete", "baseline"});
  Config config;
  config.file = table.file();
  config.options = read_options(table);
  config.select = mentions(table, "select");
  if (table.has("select") && config.select.empty()) table.refuse("select", "'select' is empty, so no rule would run");
  read_ignores(table, config);
  if (const std::optional<Table> grades = table.table("severity")) {
    for (const std::string& rule : grades->keys()) {
      config.severities.emplace_back(mention(*grades, rule, rule), severity(*grades, rule));
    }
  }
  for (const Table& demand : table.tables("policy")) config.demands.push_back(read_demand(demand));
  if (table.has("fail-on")) config.fail_on = word(table, "fail-on", {"error", "warning", "note", "never"});
  config.allow_incomplete = table.flag("allow-incomplete");
  if (table.has("baseline")) config.baseline = from_folder_of(table, table.text("baseline"));
  return config;
}

std::optional<Table> tool_section(const Table& root) {
  const std::optional<Table> tools = root.table("tool");
  return tools ? tools->table("linkclash") : std::nullopt;
}

}  // namespace

Config read_config(const std::string& path) {
  const Table root = Table::parse(read_host_file(path), normal_path(join_path(current_folder(), path)));
  if (const std::optional<Table> section = tool_section(root)) return read_settings(*section);
  if (base_name(path) == "pyproject.toml") fail(path, " has no [tool.linkclash] table");
  return read_settings(root);
}

Config find_config(std::string folder) {
  for (;; folder = std::string(dir_name(folder))) {
    if (const std::string own = join_path(folder, "linkclash.toml"); host_file_exists(own)) return read_config(own);
    if (const std::string project = join_path(folder, "pyproject.toml"); host_file_exists(project)) {
      // A fault in a file that says nothing to linkclash is no reason to stop. Dropping NULs finds the word in UTF-16.
      const std::string text = read_host_file(project);
      if (contains(replace_all(text, {"\0", 1}, ""), "linkclash")) {
        if (const std::optional<Table> section = tool_section(Table::parse(text, project))) {
          return read_settings(*section);
        }
      }
    }
    if (folder == "/" || folder.empty()) return {};
  }
}

Options overlay(const Options& from_file, const Options& given) {
  Options options = given;
  for (const auto list : {&Options::targets, &Options::python_path, &Options::mounts, &Options::sources,
                          &Options::provided, &Options::exclude, &Options::rule_folders, &Options::python_versions,
                          &Options::python_platforms, &Options::against}) {
    if ((options.*list).empty()) options.*list = from_file.*list;
  }
  if (options.platform.empty()) options.platform = from_file.platform;
  options.variables.insert(options.variables.begin(), from_file.variables.begin(), from_file.variables.end());
  return options;
}

}  // namespace linkclash::policy
