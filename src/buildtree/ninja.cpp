// Ninja expands a file's and a statement's variables where they are set, and a rule's when a statement uses the rule.
// A name is sought in the statement, then in its rule, then in its file and the files that hold it by `subninja`.
#include "ninja.hpp"

#include <cctype>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "linkclash/base/error.hpp"
#include "linkclash/base/shell.hpp"

namespace linkclash::buildtree {
namespace {

using Variables = std::map<std::string, std::string, std::less<>>;
using Lookup = std::function<std::string(std::string_view)>;

constexpr int deepest_nesting = 32;

struct Declarations {
  const Declarations* parent = nullptr;
  Variables variables;
  std::map<std::string, Variables, std::less<>> rules;
};

struct Statement {
  NinjaEdge edge;
  const Declarations* scope = nullptr;
  const Variables* rule = nullptr;
  Variables variables;
};

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-';
}

std::string_view skip_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

/// Takes one line, joined with the next while it ends in an unescaped dollar.
std::string take_line(std::string_view& text, int& line_number) {
  std::string joined;
  for (bool first = true; !text.empty(); first = false) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    ++line_number;
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (first && skip_spaces(line).starts_with('#')) return {};
    joined += first ? line : skip_spaces(line);
    const std::size_t dollars = line.size() - (line.find_last_not_of('$') + 1);
    if (dollars % 2 == 0) break;
    joined.pop_back();
  }
  return joined;
}

/// Splits at unescaped spaces, and makes a word of each unescaped colon.
std::vector<std::string_view> split_paths(std::string_view text) {
  std::vector<std::string_view> paths;
  while (!(text = skip_spaces(text)).empty()) {
    std::size_t end = 0;
    while (end < text.size() && text[end] != ' ' && text[end] != ':') end += text[end] == '$' ? 2 : 1;
    end = std::clamp<std::size_t>(end, 1, text.size());
    paths.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return paths;
}

std::string quote_all(const std::vector<std::string>& paths, std::string_view separator) {
  std::vector<std::string> quoted;
  for (const std::string& path : paths) quoted.push_back(quote_word(path));
  return join(quoted, separator);
}

std::string value_in(const Declarations* scope, std::string_view name) {
  for (; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->variables.find(name); found != scope->variables.end()) return found->second;
  }
  return {};
}

const Variables* rule_in(const Declarations* scope, std::string_view name) {
  for (; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->rules.find(name); found != scope->rules.end()) return &found->second;
  }
  fail("there is no rule named ", name);
}

class Manifest {
 public:
  explicit Manifest(const Directory& directory) : directory_(directory) {}

  void read(std::string_view file) { read(file, scopes_.emplace_back(), 0); }

  void visit(const std::function<void(const NinjaEdge&)>& visitor) {
    for (Statement& statement : statements_) {
      statement.edge.variable = [&](std::string_view name) { return value_for(statement, name, 0); };
      visitor(statement.edge);
    }
  }

 private:
  struct Cursor {
    std::string_view rest;
    int line = 0;
  };

  void read(std::string_view file, Declarations& scope, int depth) {
    Cursor cursor;
    try {
      if (depth > deepest_nesting) fail("it includes itself");
      const std::string path = directory_.locate(file);
      const Blob content = directory_.tree().read(path);
      if (has(content.data, '\0')) fail("it is not text");
      // Each file raises the limit on expansion once, however often it is included.
      constexpr std::size_t growth = 256;
      constexpr std::size_t cost_of_reopening = 1024;
      const bool is_new = files_.insert(path).second;
      if (is_new) allowance_ += growth * content.data.size();
      spend(content.data.size() + (is_new ? 0 : cost_of_reopening));
      for (cursor.rest = without_mark(content.data); !cursor.rest.empty();) read_statement(cursor, scope, depth);
    } catch (const Error& error) {
      if (std::exchange(located_, true)) throw;
      fail(file, cursor.line > 0 ? concat(':', cursor.line) : "", ": ", error.what());
    }
  }

  void read_statement(Cursor& cursor, Declarations& scope, int depth) {
    const std::string line = take_line(cursor.rest, cursor.line);
    if (trim(line).empty()) return;
    const std::string_view keyword = std::string_view(line).substr(0, line.find(' '));
    const std::string_view rest = trim(std::string_view(line).substr(keyword.size()));
    const Lookup in_file = [&](std::string_view name) { return value_in(&scope, name); };
    if (keyword == "build") {
      read_build(rest, read_block(cursor), scope);
    } else if (keyword == "rule") {
      scope.rules[std::string(rest)] = read_block(cursor);
    } else if (keyword == "pool") {
      read_block(cursor);
    } else if (keyword == "include" || keyword == "subninja") {
      read(expand(rest, in_file), keyword == "include" ? scope : scopes_.emplace_back(Declarations{&scope}), depth + 1);
    } else if (keyword != "default") {
      const auto [name, value] = split_assignment(line);
      scope.variables[name] = expand(value, in_file);
    }
  }

  static std::pair<std::string, std::string> split_assignment(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) fail("expected a statement, or NAME = VALUE");
    return {std::string(trim(line.substr(0, equals))), std::string(skip_spaces(line.substr(equals + 1)))};
  }

  /// The indented lines after a statement, not yet expanded.
  static Variables read_block(Cursor& cursor) {
    Variables block;
    while (cursor.rest.starts_with(' ') || cursor.rest.starts_with('#')) {
      const std::string line = take_line(cursor.rest, cursor.line);
      if (trim(line).empty()) continue;
      auto [name, value] = split_assignment(line);
      block[name] = std::move(value);
    }
    return block;
  }

  /// OUTPUT... [| IMPLICIT...] : RULE INPUT... [| IMPLICIT...] [|| ORDER-ONLY...]
  void read_build(std::string_view text, Variables block, const Declarations& scope) {
    const std::vector<std::string_view> words = split_paths(text);
    const auto colon = std::ranges::find(words, ":");
    if (colon == words.end() || colon + 1 == words.end()) fail("a build statement names no rule");
    if (colon[1] == "phony") return;
    Statement statement{{std::string(colon[1])}, &scope, rule_in(&scope, colon[1]), std::move(block)};
    for (auto& [name, value] : statement.variables) {
      value = expand(value, [&](std::string_view other) { return value_in(&scope, other); });
    }
    const Lookup lookup = [&](std::string_view name) {
      const auto found = statement.variables.find(name);
      return found != statement.variables.end() ? found->second : value_in(&scope, name);
    };
    for (auto word = words.begin(); word != colon && !word->starts_with('|'); ++word) {
      statement.edge.outputs.push_back(expand(*word, lookup));
    }
    for (auto word = colon + 2; word != words.end() && !word->starts_with('|'); ++word) {
      statement.edge.inputs.push_back(expand(*word, lookup));
    }
    if (!statement.edge.outputs.empty()) statements_.push_back(std::move(statement));
  }

  std::string value_for(const Statement& statement, std::string_view name, int depth) {
    if (depth > deepest_nesting) fail("variable ", name, " refers to itself");
    if (name == "in" || name == "in_newline") return quote_all(statement.edge.inputs, name == "in" ? " " : "\n");
    if (name == "out") return quote_all(statement.edge.outputs, " ");
    if (const auto found = statement.variables.find(name); found != statement.variables.end()) return found->second;
    if (const auto found = statement.rule->find(name); found != statement.rule->end()) {
      return expand(found->second, [&](std::string_view other) { return value_for(statement, other, depth + 1); });
    }
    return value_in(statement.scope, name);
  }

  std::string expand(std::string_view text, const Lookup& lookup) {
    spend(text.size());
    std::string result;
    for (std::size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
      result += text.substr(0, dollar);
      text.remove_prefix(dollar + 1);
      const bool braced = text.starts_with('{');
      const std::size_t end = braced ? text.find('}') : std::ranges::find_if_not(text, is_name_letter) - text.begin();
      if (text.empty() || end == std::string_view::npos) fail("a $ has no name after it");
      const std::string value = end == 0 ? std::string(1, text[0]) : lookup(text.substr(0, end).substr(braced ? 1 : 0));
      spend(value.size());
      result += value;
      text.remove_prefix(end == 0 || braced ? end + 1 : end);
    }
    return result.append(text);
  }

  /// Limits expansion, since variables that double at each step would fill any memory.
  void spend(std::size_t size) {
    if (size > allowance_) fail("its variables or includes expand without bound");
    allowance_ -= size;
  }

  const Directory& directory_;
  std::deque<Declarations> scopes_;
  std::vector<Statement> statements_;
  std::set<std::string> files_;
  std::size_t allowance_ = std::size_t{16} << 20;
  bool located_ = false;  ///< The error in flight already names its file.
};

}  // namespace

void read_ninja(const Directory& directory, std::string_view file, const std::function<void(const NinjaEdge&)>& visit) {
  Manifest manifest(directory);
  std::string fault;
  try {
    manifest.read(file);
  } catch (const Error& error) {
    fault = error.what();
  }
  manifest.visit(visit);
  if (!fault.empty()) fail(fault);
}

}  // namespace linkclash::buildtree
