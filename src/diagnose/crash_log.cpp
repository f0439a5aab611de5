// A log is first reduced to what the program wrote. Each pattern then searches the whole of that once.
#include "linkclash/diagnose/crash_log.hpp"

#include <map>
#include <ranges>

#include "linkclash/base/text.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::diagnose {
namespace {

constexpr std::size_t longest_line = 4000;
constexpr std::size_t most_clues = 8;          // Of one signature.
constexpr std::size_t most_matches = 200'000;  // Of one pattern.
constexpr std::size_t widest_gap = 40;         // Lines of source between two frames, as pytest prints them.
constexpr char escape = '\x1b';

/// The length of the terminal's control sequence that `text` starts with (ECMA-48).
std::size_t sequence_length(std::string_view text) {
  if (text.starts_with("\x1b]")) {
    const std::size_t end = text.find_first_of("\a\x1b", 2);
    return end == std::string_view::npos ? text.size() : end + (text[end] == escape ? 2 : 1);
  }
  const char least_final = text.starts_with("\x1b[") ? '@' : '0';
  std::size_t at = least_final == '@' ? 2 : 1;
  while (at < text.size() && text[at] >= ' ' && text[at] < least_final) ++at;
  return at + 1;
}

std::string without_controls(std::string_view line) {
  std::string plain;
  for (std::size_t at = 0; at < line.size() && plain.size() < longest_line;) {
    if (line[at] != escape) plain += line[at];
    at += line[at] == escape ? sequence_length(line.substr(at)) : 1;
  }
  return plain;
}

class PlainText {
 public:
  PlainText(std::string_view raw, const std::vector<ruleset::Regex>& prefixes) {
    // Without its zero bytes and its mark, UTF-16 as PowerShell saves it is ASCII.
    std::string narrow(raw.substr(has_utf16_mark(raw) ? 2 : 0));
    std::erase(narrow, '\0');
    for (const std::string_view raw_line : split_lines(narrow)) {
      // A log that was pasted from a web page has no-break spaces.
      std::string line = without_controls(replace_all(replace_all(raw_line, "\u00a0", " "), "\u202f", " "));
      if (line.size() >= longest_line && first_cut_line_ == 0) first_cut_line_ = starts_.size() + 1;
      for (const ruleset::Regex& prefix : prefixes) {
        const auto found = prefix.find(line);
        if (found && found->whole.data() == line.data()) line.erase(0, found->whole.size());
      }
      starts_.push_back(text_.size());
      text_.append(line).push_back('\n');
    }
  }

  [[nodiscard]] std::string_view text() const { return text_; }
  std::vector<ruleset::Match> matches(const ruleset::Regex& pattern) {
    std::vector<ruleset::Match> found = pattern.find_all(text_, most_matches);
    if (found.size() == most_matches) {
      add_once(gaps_, concat("the log was only partly searched after line ", line_number(found.back().whole)));
    }
    return found;
  }
  void add_gap(std::string gap) { gaps_.push_back(std::move(gap)); }
  [[nodiscard]] std::vector<std::string> gaps() const {
    std::vector<std::string> all = gaps_;
    if (first_cut_line_ == 0) return all;
    all.push_back(
        concat("long lines of the log, from line ", first_cut_line_, " on, were read only to column ", longest_line));
    return all;
  }
  /// Of a view into `text`, from 1.
  [[nodiscard]] std::size_t line_number(std::string_view part) const {
    const auto offset = static_cast<std::size_t>(part.data() - text_.data());
    return std::ranges::upper_bound(starts_, offset) - starts_.begin();
  }
  [[nodiscard]] std::string_view line(std::size_t number) const {
    if (number == 0) return {};
    const std::string_view rest = text().substr(starts_[number - 1]);
    return trim(rest.substr(0, rest.find('\n')));
  }

 private:
  std::string text_;
  std::vector<std::string> gaps_;
  std::size_t first_cut_line_ = 0;
  std::vector<std::size_t> starts_;
};

std::vector<Mention> mentions_in(const ruleset::Match& match, const std::vector<Capture>& captures) {
  std::vector<Mention> mentions;
  for (std::size_t at = 0; at < std::min(captures.size(), match.groups.size()); ++at) {
    if (!match.groups[at].empty()) mentions.push_back({captures[at], std::string(match.groups[at])});
  }
  return mentions;
}

/// The end of a log matters most, so the last matches are kept.
std::vector<Clue> find_clues(PlainText& plain, const Patterns& patterns) {
  std::vector<Clue> clues;
  for (const Signature& signature : patterns.signatures) {
    const std::vector<ruleset::Match> matches = plain.matches(signature.pattern);
    std::vector<std::string_view> kept;
    for (const auto& match : std::views::reverse(matches)) {
      const std::size_t line = plain.line_number(match.whole);
      if (has(kept, plain.line(line))) continue;
      if (kept.size() == most_clues) {
        plain.add_gap(concat("messages of the kind ", signature.id, " up to line ", line, " of the log were left out"));
        break;
      }
      kept.push_back(plain.line(line));
      clues.push_back({&signature, line, std::string(kept.back()), mentions_in(match, signature.captures)});
    }
  }
  std::ranges::stable_sort(clues, {}, &Clue::line);
  return clues;
}

/// What one line adds to the stacks.
struct StackLine {
  const StackStart* start = nullptr;
  const FramePattern* pattern = nullptr;
  Frame frame;
};

std::map<std::size_t, StackLine> find_stack_lines(PlainText& plain, const Patterns& patterns) {
  std::map<std::size_t, StackLine> lines;
  for (const StackStart& start : patterns.stacks) {
    for (const auto& match : plain.matches(start.pattern)) lines[plain.line_number(match.whole)].start = &start;
  }
  for (const FramePattern& pattern : patterns.frames) {
    for (const ruleset::Match& match : plain.matches(pattern.pattern)) {
      StackLine& line = lines[plain.line_number(match.whole)];
      if (line.pattern != nullptr) continue;
      line.pattern = &pattern;
      for (Mention& mention : mentions_in(match, pattern.captures)) {
        (mention.kind == Capture::file ? line.frame.file : line.frame.symbol) = std::move(mention.text);
      }
    }
  }
  return lines;
}

std::vector<Stack> find_stacks(PlainText& plain, const Patterns& patterns) {
  std::vector<Stack> stacks;
  bool is_open = false;
  bool is_bystander = false;
  for (auto& [number, line] : find_stack_lines(plain, patterns)) {
    if (line.start != nullptr) {
      is_open = false;
      is_bystander = line.start->bystander;
    }
    if (line.pattern == nullptr || (is_bystander && line.pattern->style == StackStyle::python)) continue;
    if (!is_open || stacks.back().style != line.pattern->style || number - stacks.back().last_line > widest_gap) {
      stacks.push_back({.style = line.pattern->style, .first_line = number});
    }
    is_open = true;
    stacks.back().last_line = number;
    stacks.back().frames.push_back(std::move(line.frame));
  }
  for (Stack& stack : stacks) {
    if (stack.style == StackStyle::traceback) std::ranges::reverse(stack.frames);
  }
  return stacks;
}

std::string_view first_group(const ruleset::Match& match) { return match.groups.empty() ? "" : match.groups.front(); }

std::string find_last_test(PlainText& plain, const Patterns& patterns, const std::vector<Clue>& clues) {
  const auto death = std::ranges::find_if(clues, [](const Clue& clue) { return clue.signature->fatal; });
  std::size_t latest = 0;
  std::string_view test;
  for (const ruleset::Regex& pattern : patterns.tests) {
    for (const ruleset::Match& match : plain.matches(pattern)) {
      const std::size_t line = plain.line_number(match.whole);
      if (line < latest || (death != clues.end() && line > death->line)) continue;
      latest = line;
      test = first_group(match);
    }
  }
  return std::string(test);
}

}  // namespace

CrashLog read_log(std::string_view text, const Patterns& patterns) {
  PlainText plain(text, patterns.prefixes);
  CrashLog log{.clues = find_clues(plain, patterns), .stacks = find_stacks(plain, patterns)};
  log.last_test = find_last_test(plain, patterns, log.clues);
  for (const ruleset::Regex& pattern : patterns.modules) {
    for (const ruleset::Match& match : plain.matches(pattern)) {
      for (const std::string_view item : split(first_group(match), ',')) {
        log.modules.emplace_back(trim(item).substr(0, trim(item).find(' ')));
      }
    }
  }
  for (const Alibi& alibi : patterns.alibis) {
    if (alibi.pattern.find(plain.text())) log.alibi = alibi.meaning;
  }
  log.gaps = plain.gaps();
  return log;
}

CrashLog read_log(std::string_view text) {
  static const Patterns built_in = read_patterns(ruleset::load_rules({}).crashes);
  return read_log(text, built_in);
}

}  // namespace linkclash::diagnose
