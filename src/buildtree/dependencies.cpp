#include "dependencies.hpp"

#include <map>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::buildtree {
namespace {

/// Make's words: a backslash protects a space or a hash, and a dollar is doubled.
void add_words(std::string_view line, std::vector<Name>& words) {
  std::string word;
  for (std::size_t index = 0; index <= line.size(); ++index) {
    const std::string_view pair = line.substr(index, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += line[++index];
    } else if (!pair.empty() && pair[0] != ' ' && pair[0] != '\t') {
      word += pair[0];
    } else if (!word.empty()) {
      words.emplace_back(word);
      word.clear();
    }
  }
}

void add_rule(const std::vector<Name>& words, std::vector<Dependencies>& rules) {
  const auto colon = std::ranges::find_if(words, [](Name word) { return word.view().ends_with(':'); });
  if (colon == words.end() || colon + 1 == words.end()) return;
  std::string_view first = words.front();
  if (first.ends_with(':')) first.remove_suffix(1);
  // CMake's own scanner writes one line for each header.
  if (rules.empty() || rules.back().output.view() != first) rules.push_back({Name(first)});
  rules.back().files.insert(rules.back().files.end(), colon + 1, words.end());
}

}  // namespace

std::vector<Dependencies> parse_dependency_file(std::string_view text) {
  std::vector<Dependencies> rules;
  std::vector<Name> words;
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with('#')) continue;
    const bool continues = line.ends_with('\\');
    add_words(line.substr(0, line.size() - (continues ? 1 : 0)), words);
    if (continues) continue;
    add_rule(words, rules);
    words.clear();
  }
  add_rule(words, rules);
  return rules;
}

// After the signature and version come records, each led by its size. With the top bit clear it is a padded path and
// a check word, and takes the next id. With it set: an output's id, its time, and the ids of its inputs.
std::vector<Dependencies> parse_ninja_deps(std::string_view content) {
  constexpr std::string_view signature = "# ninjadeps\n";
  constexpr std::uint32_t lists_inputs = 0x8000'0000;
  constexpr std::size_t word = sizeof(std::uint32_t);
  if (!content.starts_with(signature)) fail("it is not a Ninja dependency log");
  const Bytes log(content);
  const auto version = log.read<std::uint32_t>(signature.size());
  if (version != 3 && version != 4) fail("version ", version, " of Ninja's dependency log is not known");
  const std::size_t first_input = version == 3 ? 2 * word : 3 * word;

  std::vector<Name> paths;
  std::map<std::uint32_t, Bytes> latest;
  for (std::size_t offset = signature.size() + word; log.holds(offset, word);) {
    const auto lead = log.read<std::uint32_t>(offset);
    const std::uint32_t size = lead & ~lists_inputs;
    if (!log.holds(offset + word, size)) break;  // An interrupted build leaves half a record, which Ninja drops too.
    const Bytes record = log.slice(offset + word, size);
    if ((lead & lists_inputs) != 0) {
      latest[record.read<std::uint32_t>(0)] = record.from(first_input);
    } else {
      if (size < word || ~record.read<std::uint32_t>(size - word) != paths.size()) fail("a path record is corrupt");
      const std::string_view padded = record.text().substr(0, size - word);
      paths.emplace_back(padded.substr(0, padded.find('\0')));
    }
    offset += word + size;
  }

  const auto path = [&](std::uint32_t id) {
    if (id >= paths.size()) fail("a record names a path that the log does not hold");
    return paths[id];
  };
  std::vector<Dependencies> rules;
  for (const auto& [output, inputs] : latest) {
    Dependencies& rule = rules.emplace_back(Dependencies{path(output)});
    for (std::size_t offset = 0; offset < inputs.size(); offset += word) {
      rule.files.push_back(path(inputs.read<std::uint32_t>(offset)));
    }
  }
  return rules;
}

}  // namespace linkclash::buildtree
