#include "linkclash/diagnose/triage.hpp"

#include "linkclash/base/text.hpp"
#include "match.hpp"

namespace linkclash::diagnose {
namespace {

struct Candidate {
  const Suspect* suspect;
  Match match;
};

std::vector<Explanation> explain(const CrashLog& log, const std::vector<Suspect>& suspects) {
  std::vector<Candidate> candidates;
  for (const Suspect& suspect : suspects) {
    if (std::optional<Match> found = match(log, suspect, suspect.use)) candidates.push_back({&suspect, *found});
  }
  const auto is_note = [](const Candidate& one) { return one.suspect->finding.severity == Severity::note; };
  const auto is_firm = [&](const Candidate& one) { return one.match.fit == Confidence::high && !is_note(one); };
  if (std::ranges::any_of(candidates, is_firm)) std::erase_if(candidates, is_note);
  std::ranges::stable_sort(candidates, [](const Candidate& a, const Candidate& b) { return a.match.beats(b.match); });

  std::vector<Explanation> explanations;
  for (Candidate& candidate : candidates) {
    if (candidate.suspect->use == Use::triggered) candidate.match.reasons.emplace_back("your code loads what it takes");
    explanations.push_back({candidate.suspect->finding, candidate.match.fit, std::move(candidate.match.reasons)});
  }
  return explanations;
}

/// Sorts the errors and warnings that explain nothing, and names the rules that found none. A clash can fail in
/// many ways, so only the user's own code can rule one out.
void account_for_the_rest(const std::vector<Suspect>& suspects, Triage& result) {
  std::vector<std::string> fitting;
  for (const Clue& clue : result.log.clues) {
    if (clue.signature->needs == Needs::place) continue;
    for (const std::string& rule : rules_behind(result.log, clue)) add_once(fitting, rule);
  }
  std::vector<std::string> silent = fitting;
  for (const Suspect& suspect : suspects) {
    const Finding& finding = suspect.finding;
    if (finding.severity == Severity::note) continue;
    std::erase(silent, finding.rule);
    const std::string title = concat(finding.rule, " (", finding.message, "): ");
    if (suspect.use == Use::avoided) {
      result.ruled_out.push_back(title + "your code does not set it off");
    } else {
      result.not_ruled_out.push_back(finding);
    }
  }
  if (!silent.empty()) {
    result.ruled_out.push_back(concat(in_words(silent, silent.size()), ": the target has no such error or warning"));
  }
}

std::vector<std::string> next_steps(const Triage& result, Searched searched) {
  const CrashLog& log = result.log;
  const std::string program = log.last_test.empty() ? "COMMAND" : "\"python -m pytest\"";
  const std::string confirm = concat("Test it for real: linkclash confirm TARGET --run ", program);
  if (!result.explanations.empty()) return {confirm};
  if (log.clues.empty()) return {"Check that the log has standard error in it, and reaches the end of the run."};

  std::vector<std::string> steps;
  if (!searched.target || std::ranges::any_of(log.clues, [](const Clue& c) { return c.signature->is_specific(); })) {
    steps.emplace_back("Name the environment or image that wrote this log as TARGET, with the job's --env settings.");
  }
  if (!result.not_ruled_out.empty()) {
    if (!searched.sources) steps.emplace_back("Add --source with your tests or scripts, to see which they set off.");
    steps.push_back(confirm);
  }
  if (!std::ranges::any_of(log.clues, [](const Clue& clue) { return clue.signature->fatal; })) {
    if (steps.empty()) steps.emplace_back("Treat it as an ordinary error of the code that raised it.");
    return steps;
  }
  if (!has(log.stacks, StackStyle::python, &Stack::style)) {
    steps.emplace_back("Run again with PYTHONFAULTHANDLER=1, which prints the Python line that crashed.");
  }
  steps.emplace_back(has(log.stacks, StackStyle::native, &Stack::style)
                         ? "Look for a bug in the innermost frames, with AddressSanitizer or valgrind."
                         : "Get a native backtrace, and triage that: gdb -batch -ex run -ex bt --args python ...");
  return steps;
}

}  // namespace

Triage triage(CrashLog log, const std::vector<Suspect>& suspects, Searched searched) {
  Triage result{.log = std::move(log)};
  result.explanations = explain(result.log, suspects);
  if (result.explanations.empty() && !result.log.clues.empty()) {
    if (!result.log.alibi.empty()) result.ruled_out.push_back("any clash: " + result.log.alibi);
    account_for_the_rest(suspects, result);
    if (!searched.target) result.ruled_out.clear();
  }
  result.next_steps = next_steps(result, searched);
  return result;
}

}  // namespace linkclash::diagnose
