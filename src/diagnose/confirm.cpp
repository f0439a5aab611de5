// A failure alone proves nothing. A finding is reproduced when the loader did what it says, and the failure is tied to
// it: by its symptom, or by a control run that removes the clash and succeeds.
#include "linkclash/diagnose/confirm.hpp"

#include "launcher.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/shell.hpp"
#include "linkclash/loader/catalog.hpp"
#include "match.hpp"

namespace linkclash::diagnose {
namespace {

constexpr std::size_t longest_pasted_script = 60;  // Lines.

struct Observation {
  const Suspect* suspect = nullptr;
  Program program;
  const Outcome* outcome = nullptr;  ///< Null when there was no way to run it.
  std::string seen;                  ///< What the trace shows of the finding.
  std::optional<Match> symptom;

  /// The trace shows the finding, or there is no trace to ask: musl and dyld write none.
  [[nodiscard]] bool may_be_real() const { return !seen.empty() || outcome->traces.empty(); }
};

class Examiner {
 public:
  Examiner(const loader::Catalog& catalog, const std::vector<Suspect>& suspects, const Patterns& patterns,
           const Trial& trial)
      : patterns_(patterns), trial_(trial), launcher_(catalog, suspects, patterns, trial) {}

  Observation observe(const Suspect& suspect) {
    Observation result{&suspect, has_program() ? launcher_.users_program() : launcher_.program_for(suspect.bad)};
    if (result.program.words.empty()) return result;
    const Outcome& outcome = launcher_.run(result.program);
    result.outcome = &outcome;
    const bool never_started = outcome.run.ending.status == not_found_status && outcome.log.clues.empty();
    if (has_program() && never_started) fail("cannot run ", trial_.command, ": ", join(outcome.run.output, " "));
    const Proof::Trace proof = patterns_.proof_of(suspect.finding.rule).trace;
    for (const Trace& trace : outcome.traces) {
      if (result.seen.empty()) result.seen = sighting(trace, suspect, proof);
    }
    if (!outcome.failed()) return result;
    result.symptom = match(outcome.log, suspect, result.seen.empty() ? Use::unknown : Use::triggered);
    const bool needs_trace = proof != Proof::Trace::optional && !outcome.traces.empty();
    if (result.symptom && result.seen.empty() && (needs_trace || result.symptom->fit == Confidence::low)) {
      result.symptom.reset();
    }
    return result;
  }

  /// `rival` is the best fit that any finding has to the same run.
  Confirmation judge(const Observation& observed, std::optional<Confidence> rival) {
    Confirmation result{.finding = observed.suspect->finding};
    if (observed.outcome == nullptr) {
      result.reasons.emplace_back("no import or program of the target sets it off; name one with --run");
      return result;
    }
    const Outcome& outcome = *observed.outcome;
    add_run(result, has_program() ? "your program" : "bad order", outcome);
    result.verdict = observed.seen.empty() ? Verdict::not_reproduced : Verdict::bound;
    if (!observed.seen.empty()) {
      result.reasons.push_back(observed.seen);
    } else {
      result.reasons.emplace_back(outcome.traces.empty() ? "this loader writes no trace to check"
                                                         : "the loader's trace does not show it");
    }
    const bool is_outdone = rival && (!observed.symptom || observed.symptom->fit < *rival);
    const bool is_candidate = outcome.failed() && (observed.symptom || observed.may_be_real());
    const Outcome* control = (is_candidate && !is_outdone) || !has_program() ? run_control(observed, result) : nullptr;
    if (is_candidate && is_outdone) result.reasons.emplace_back("another finding explains the failure better");
    if (is_candidate && !is_outdone) weigh_failure(observed, control, result);
    if (result.verdict != Verdict::not_reproduced) result.reproducer = reproducer(outcome);
    return result;
  }

 private:
  [[nodiscard]] bool has_program() const { return !trial_.script.empty() || !trial_.command.empty(); }

  static void add_run(Confirmation& result, std::string purpose, const Outcome& outcome) {
    result.runs.emplace_back(outcome.run).purpose = std::move(purpose);
  }

  /// The same program without the clash, where there is a way to have that.
  const Outcome* run_control(const Observation& observed, Confirmation& result) {
    const Suspect& suspect = *observed.suspect;
    Program program;
    std::string purpose = "safe order";
    if (!has_program()) {
      program = launcher_.program_for(suspect.safe);
    } else if (!suspect.safe.empty() && !suspect.bad.empty()) {
      const std::vector<Step> early(suspect.safe.begin(), std::ranges::find(suspect.safe, suspect.bad.front()));
      if (!early.empty()) program = launcher_.users_program(early);
    }
    const std::vector<std::string> cure = patterns_.proof_of(suspect.finding.rule).cured_by;
    if (!cure.empty() && has_program()) {
      program = observed.program;
      program.variables = cure;
      purpose = concat("with ", join(cure, " "));
    }
    if (program.words.empty()) return nullptr;
    const Outcome& control = launcher_.run(program);
    add_run(result, purpose, control);
    return &control;
  }

  static void weigh_failure(const Observation& observed, const Outcome* control, Confirmation& result) {
    const std::optional<Match>& symptom = observed.symptom;
    const bool is_cured = control != nullptr && !control->failed();
    const bool persists = control != nullptr && control->run.ending == observed.outcome->run.ending;
    if (persists && !(symptom && symptom->fit == Confidence::high)) {
      result.reasons.emplace_back("it fails the same way without the clash, so the cause is another");
    } else if (symptom || is_cured) {
      result.verdict = Verdict::reproduced;
      if (symptom) result.reasons.insert(result.reasons.end(), symptom->reasons.begin(), symptom->reasons.end());
      if (is_cured) result.reasons.emplace_back("without the clash, the same program succeeds");
    } else {
      result.reasons.emplace_back("the program failed, but nothing ties the failure to this finding");
    }
  }

  /// A short script goes in whole, so that the reader of a bug report needs no other file.
  [[nodiscard]] std::vector<std::string> reproducer(const Outcome& outcome) const {
    if (trial_.script.empty()) return {outcome.run.command};
    const std::string source = read_host_file(trial_.script);
    const std::vector<std::string_view> lines = split_lines(source);
    if (lines.size() > longest_pasted_script || has(lines, "EOF")) return {outcome.run.command};
    const std::string& command = outcome.run.command;
    std::vector<std::string> pasted = {command.substr(0, command.size() - quote_word(trial_.script).size()) +
                                       "- <<'EOF'"};
    // A report shows a tab as an escape, which Python would not read.
    for (const std::string_view line : lines) pasted.push_back(replace_all(line, "\t", "        "));
    pasted.emplace_back("EOF");
    return pasted;
  }

  const Patterns& patterns_;
  const Trial& trial_;
  Launcher launcher_;
};

std::string pins(const environment::Environment& environment, const Finding& finding) {
  std::vector<std::string> words;
  for (const environment::Package& package : environment.packages) {
    if (has(finding.packages, package.name)) words.push_back(concat(package.name, "==", package.version));
  }
  return join(words, " ");
}

}  // namespace

std::vector<Confirmation> confirm(const loader::Catalog& catalog, const std::vector<Suspect>& suspects,
                                  const Patterns& patterns, const Trial& trial) {
  Examiner examiner(catalog, suspects, patterns, trial);
  std::vector<Observation> observations;
  for (const Suspect& suspect : suspects) observations.push_back(examiner.observe(suspect));
  std::ranges::stable_sort(observations, [](const Observation& a, const Observation& b) {
    return a.symptom && (!b.symptom || a.symptom->beats(*b.symptom));
  });

  std::vector<Confirmation> confirmations;
  for (const Observation& observed : observations) {
    const Observation& best = *std::ranges::find(observations, observed.outcome, &Observation::outcome);
    Confirmation& added = confirmations.emplace_back(
        examiner.judge(observed, best.symptom ? std::optional(best.symptom->fit) : std::nullopt));
    const std::string versions = pins(catalog.environment(), added.finding);
    if (!added.reproducer.empty() && !versions.empty())
      added.reproducer.insert(added.reproducer.begin(), "# " + versions);
  }
  std::ranges::stable_sort(confirmations, {}, &Confirmation::verdict);
  return confirmations;
}

}  // namespace linkclash::diagnose
