#include "linkclash/diagnose/patterns.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::diagnose {
namespace {

using ruleset::Table;

/// `words` are in the order of the enumeration.
template <typename Enum>
Enum choose(const Table& table, std::string_view key, const std::vector<std::string_view>& words) {
  return static_cast<Enum>(std::find(words.begin(), words.end(), table.choice(key, words)) - words.begin());
}

/// A log is searched whole, so ^ and $ must match at every line.
ruleset::Regex read_pattern(const Table& table) {
  ruleset::read_regex(table, "pattern");  // Refuses a bad one with the offset that its author sees.
  return ruleset::Regex("(?m)" + table.text("pattern"));
}

std::vector<Capture> read_captures(const Table& table, const ruleset::Regex& pattern) {
  const std::vector<std::string_view> words = {"file", "symbol", "word", "module"};
  std::vector<Capture> captures;
  for (const std::string& word : table.texts("captures")) {
    const auto found = std::find(words.begin(), words.end(), word);
    if (found == words.end()) table.refuse("captures", "a capture is file, symbol, word or module");
    captures.push_back(static_cast<Capture>(found - words.begin()));
  }
  if (captures.size() > pattern.group_count()) table.refuse("captures", "there are more captures than groups");
  return captures;
}

Signature read_signature(const Table& table) {
  table.allow({"id", "meaning", "pattern", "captures", "needs", "fatal", "rules", "rules_at_exit"});
  const ruleset::Regex pattern = read_pattern(table);
  return {.id = table.text("id"),
          .meaning = table.text("meaning"),
          .pattern = pattern,
          .captures = read_captures(table, pattern),
          .needs = choose<Needs>(table, "needs", {"nothing", "name", "use", "place"}),
          .fatal = table.flag("fatal"),
          .rules = table.texts("rules"),
          .rules_at_exit = table.texts("rules_at_exit")};
}

void add_plain(const Table& file, std::string_view key, std::size_t groups, std::vector<ruleset::Regex>& patterns) {
  for (const Table& table : file.tables(key)) {
    table.allow({"pattern"});
    if (patterns.emplace_back(read_pattern(table)).group_count() < groups) {
      table.refuse("pattern", "'pattern' needs a group");
    }
  }
}

void add_file(const Table& file, Patterns& patterns) {
  file.allow({"crash", "alibi", "proof", "prefix", "stack", "frame", "test", "modules"});
  add_plain(file, "prefix", 0, patterns.prefixes);
  add_plain(file, "test", 1, patterns.tests);
  add_plain(file, "modules", 1, patterns.modules);
  for (const Table& table : file.tables("crash")) {
    Signature signature = read_signature(table);
    std::erase_if(patterns.signatures, [&](const Signature& earlier) { return earlier.id == signature.id; });
    patterns.signatures.push_back(std::move(signature));
  }
  for (const Table& table : file.tables("stack")) {
    table.allow({"pattern", "bystander"});
    patterns.stacks.push_back({read_pattern(table), table.flag("bystander")});
  }
  for (const Table& table : file.tables("frame")) {
    table.allow({"pattern", "captures", "style"});
    const ruleset::Regex pattern = read_pattern(table);
    patterns.frames.push_back({pattern, read_captures(table, pattern),
                               choose<StackStyle>(table, "style", {"python", "traceback", "native"})});
  }
  for (const Table& table : file.tables("alibi")) {
    table.allow({"pattern", "meaning"});
    patterns.alibis.push_back({read_pattern(table), table.text("meaning")});
  }
  for (const Table& table : file.tables("proof")) {
    table.allow({"rules", "trace", "cured_by"});
    patterns.proofs.push_back({table.texts("rules"),
                               choose<Proof::Trace>(table, "trace", {"packages", "files", "binding", "optional"}),
                               table.texts("cured_by")});
  }
}

}  // namespace

Proof Patterns::proof_of(const std::string& rule) const {
  const auto found =
      std::find_if(proofs.rbegin(), proofs.rend(), [&](const Proof& proof) { return has(proof.rules, rule); });
  return found == proofs.rend() ? Proof() : *found;
}

bool Patterns::has_symptom(const std::string& rule) const {
  return std::ranges::any_of(signatures, [&](const Signature& signature) {
    return has(signature.rules, rule) || has(signature.rules_at_exit, rule);
  });
}

Patterns read_patterns(const std::vector<Table>& files) {
  Patterns patterns;
  for (const Table& file : files) add_file(file, patterns);
  return patterns;
}

}  // namespace linkclash::diagnose
