#include "linkclash/report/diagnosis.hpp"

#include <array>

#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/formats.hpp"

namespace linkclash::report {
namespace {

using diagnose::Clue;
using diagnose::Confirmation;
using diagnose::Explanation;
using diagnose::Run;
using diagnose::Triage;
using diagnose::Verdict;

constexpr std::size_t usual_explanations = 3;
constexpr std::size_t longest_quote = 200;

struct VerdictWords {
  std::string_view key;
  std::string_view title;
  Tone tone;
};

const VerdictWords& words_for(Verdict verdict) {
  static constexpr auto all = std::to_array<VerdictWords>({
      {"reproduced", "Reproduced", Tone::error},
      {"bound", "The binding is real, but did not crash", Tone::warning},
      {"not-reproduced", "Not reproduced", Tone::good},
      {"not-run", "Not run", Tone::dim},
  });
  return all.at(static_cast<std::size_t>(verdict));
}

std::string quote(const std::string& line, const Style& style) {
  return style.verbose || line.size() <= longest_quote ? line : line.substr(0, longest_quote) + "...";
}

void add_list(Page& page, std::string_view title, const std::vector<std::string>& items) {
  if (items.empty()) return;
  page.gap().line(title, Tone::strong);
  for (const std::string& item : items) page.add("  - ").wrapped(item, 4);
}

void add_clues(Page& page, const diagnose::CrashLog& log) {
  if (log.clues.empty()) {
    page.line("The log shows no crash, and no message that linkclash knows.");
    return;
  }
  page.line("In the log:", Tone::strong);
  std::vector<std::size_t> shown;
  for (const Clue& clue : log.clues) {
    if (has(shown, clue.line)) continue;
    shown.push_back(clue.line);
    page.add(concat("  line ", clue.line, ": "), Tone::dim).line(quote(clue.text, page.style()));
  }
  if (!log.last_test.empty()) page.add("  last test: ", Tone::dim).line(log.last_test);
}

std::string triage_text(const Triage& triage, const Unchecked& unchecked, const Style& style) {
  constexpr auto titles = std::to_array<std::string_view>({"Possible cause", "Likely cause", "Cause"});
  Page page(style);
  add_clues(page, triage.log);
  const std::size_t total = triage.explanations.size();
  const std::size_t shown = style.verbose ? total : std::min(total, usual_explanations);
  for (std::size_t at = 0; at < shown; ++at) {
    const Explanation& explanation = triage.explanations[at];
    const std::string_view title = at == 0 ? titles.at(static_cast<std::size_t>(explanation.fit)) : "Also fits";
    page.gap().add(concat(title, ": "), Tone::strong).wrapped(join(explanation.reasons, "; ") + '.', 2);
    add_finding(page, explanation.finding);
  }
  if (shown < total) page.gap().line(concat("--verbose shows ", total - shown, " more."), Tone::dim);
  if (total == 0) {
    page.gap().line(concat("Result: no native clash found", proviso(unchecked),
                           triage.not_ruled_out.empty() ? "." : " that the log points to."),
                    Tone::strong);
  }
  std::vector<std::string> open;
  for (const Finding& finding : triage.not_ruled_out) open.push_back(concat(finding.rule, ": ", finding.message));
  add_list(page, "Not ruled out:", open);
  add_list(page, "Ruled out:", triage.ruled_out);
  add_list(page, "Next:", triage.next_steps);
  return page.text();
}

Json clue_json(const Clue& clue) {
  return Json::object(
      {{"id", clue.signature->id}, {"meaning", clue.signature->meaning}, {"line", clue.line}, {"text", clue.text}});
}

Json explanation_json(const Explanation& explanation) {
  Json json = finding_json(explanation.finding);
  json.set("match", Json::object({{"fit", to_string(explanation.fit)}, {"reasons", explanation.reasons}}));
  return json;
}

void add_confirmation(Page& page, const Confirmation& confirmation) {
  const VerdictWords& words = words_for(confirmation.verdict);
  const Finding& finding = confirmation.finding;
  page.gap().add(words.title, words.tone).wrapped(concat(": [", finding.rule, "] ", finding.message), 2, Tone::strong);
  std::vector<Row> rows;
  for (const Run& run : confirmation.runs) {
    rows.push_back({{run.purpose + ':', Tone::dim}, {diagnose::describe(run.ending)}});
    if (confirmation.verdict == Verdict::not_reproduced && !page.style().verbose) continue;
    for (const std::string& line : run.output) rows.push_back({{""}, {quote(line, page.style()), Tone::accent}});
  }
  rows.push_back({{"evidence:", Tone::dim}, {join(confirmation.reasons, "; ")}});
  if (confirmation.verdict == Verdict::reproduced) rows.push_back({{"fix:", Tone::good}, {finding.fix}});
  page.table(rows, 2);
  if (confirmation.verdict != Verdict::reproduced) return;
  page.gap().line("To reproduce it:", Tone::dim);
  for (const std::string& line : confirmation.reproducer) page.line(line);
}

std::string confirmations_text(const std::vector<Confirmation>& confirmations, const Style& style) {
  Page page(style);
  for (const Confirmation& confirmation : confirmations) add_confirmation(page, confirmation);
  const auto reproduced = std::ranges::count(confirmations, Verdict::reproduced, &Confirmation::verdict);
  page.gap().line(confirmations.empty()
                      ? "Nothing to confirm: there is no error or warning that a run could show."
                      : concat(reproduced, " of ", counted(confirmations.size(), "finding"), " failed as predicted."),
                  Tone::strong);
  return page.text();
}

Json run_json(const Run& run) {
  return Json::object({
      {"purpose", run.purpose},
      {"command", run.command},
      {"status", run.ending.signal != 0 ? -run.ending.signal : run.ending.status},
      {"timed_out", run.ending.timed_out},
      {"output", run.output},
  });
}

Json confirmation_json(const Confirmation& confirmation) {
  Json json = finding_json(confirmation.finding);
  json.set("confirmation", Json::object({
                               {"verdict", words_for(confirmation.verdict).key},
                               {"reasons", confirmation.reasons},
                               {"runs", Json::array(confirmation.runs, run_json)},
                               {"reproducer", Json::text_or_null(join(confirmation.reproducer, "\n"))},
                           }));
  return json;
}

}  // namespace

std::string render_triage(std::string_view format, const Triage& triage, const Unchecked& unchecked,
                          const Style& style) {
  if (format == "text") return triage_text(triage, unchecked, style);
  const Json json = document(unchecked, {
                                            {"clues", Json::array(triage.log.clues, clue_json)},
                                            {"last_test", Json::text_or_null(triage.log.last_test)},
                                            {"findings", Json::array(triage.explanations, explanation_json)},
                                            {"not_ruled_out", Json::array(triage.not_ruled_out, finding_json)},
                                            {"ruled_out", triage.ruled_out},
                                            {"next_steps", triage.next_steps},
                                        });
  return json.dump();
}

std::string render_confirmations(std::string_view format, const std::vector<Confirmation>& confirmations,
                                 const Unchecked& unchecked, const Style& style) {
  if (format == "text") return confirmations_text(confirmations, style);
  return document(unchecked, {{"findings", Json::array(confirmations, confirmation_json)}}).dump();
}

}  // namespace linkclash::report
