// The formats for people at a terminal: `text`, and `concise` with one line a finding.
#include "linkclash/base/text.hpp"

#include "linkclash/base/severity.hpp"
#include "linkclash/report/wording.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

constexpr std::size_t indent = 2;

void add_title(Page& page, const Finding& finding) {
  page.add(concat(to_string(finding.severity), '[', finding.rule, ']'), tone_of(finding.severity)).add(": ");
}

void add_chains(Page& page, const std::vector<Chain>& chains) {
  std::vector<Row> rows;
  bool fits = true;
  for (const Chain& chain : chains) {
    rows.push_back({{join(chain.steps, " -> ")}, {chain.remark, Tone::accent}});
    fits = fits && indent + rows.back()[0].text.size() + indent + chain.remark.size() <= page.style().width;
  }
  if (fits || page.style().width == 0) {
    page.table(rows, indent);
    return;
  }
  for (const Chain& chain : chains) page.add("  ").wrapped(describe(chain), 2 * indent);
}

void add_details(Page& page, const std::vector<Detail>& details) {
  std::vector<Row> rows;
  for (const Detail& detail : details) {
    const Tone tone = detail.label == "fix" ? Tone::good : Tone::dim;
    rows.push_back({{detail.label.empty() ? "" : detail.label + ':', tone}, {detail.text}});
  }
  page.table(rows, indent);
}

/// Alternative wheels, or one manifest on several platforms, differ in what they get.
void add_matrix(Page& page, const Scan& scan) {
  std::vector<Row> rows;
  for (const Summary& summary : scan.report.environments) {
    std::vector<Finding> own;
    for (const Finding* finding : scan.shown()) {
      const auto names_it = [&](const Detail& detail) {
        return detail.label == "also in" && detail.text == summary.name;
      };
      if (finding->environment == summary.name || std::ranges::any_of(finding->details, names_it))
        own.push_back(*finding);
    }
    const std::string found = tally(own, Severity::warning);
    rows.push_back({{found.empty() ? "no clash" : found, found.empty() ? Tone::good : Tone::strong}, {summary.name}});
  }
  page.table(rows, indent).gap();
}

void add_verdict(Page& page, const Scan& scan) {
  const bool clean = scan.shown().empty() && scan.unchecked.empty();
  page.wrapped(verdict(scan.report, scan.unchecked, scan.least_shown()), 0, clean ? Tone::good : Tone::strong);
}

}  // namespace

void add_finding(Page& page, const Finding& finding) {
  add_title(page.gap(), finding);
  page.wrapped(headline(finding), indent, Tone::strong);
  add_details(page, outlook(finding));
  add_chains(page, finding.chains);
  add_details(page, evidence(finding, page.style().verbose));
  if (finding.confidence != Confidence::high) {
    page.wrapped(concat('(', to_string(finding.confidence), " confidence)"), indent, Tone::dim);
  }
}

std::string write_text(const Scan& scan) {
  Page page(scan.style);
  const std::vector<const Finding*> shown = scan.shown();
  for (const Finding* finding : shown) {
    add_finding(page, *finding);
    if (scan.report.environments.size() > 1 && !finding->environment.empty()) {
      page.wrapped(concat("(in ", finding->environment, ')'), indent, Tone::dim);
    }
  }
  page.gap();
  if (scan.report.environments.size() > 1 && !shown.empty()) add_matrix(page, scan);
  for (const Summary& summary : scan.report.environments) page.wrapped(describe(summary, scan.unchecked));
  add_unread(page, scan.unchecked);
  add_verdict(page, scan);
  if (std::ranges::any_of(
          shown, [](const Finding* one) { return one->severity == Severity::error && one->versions.size() > 1; }))
    page.line("To find versions that work together: linkclash pin TARGET", Tone::dim);
  if (!shown.empty()) page.line(concat("For more on a rule: linkclash explain ", shown.front()->rule), Tone::dim);
  return page.text();
}

std::string write_concise(const Scan& scan) {
  Page page({.colour = scan.style.colour});
  for (const Finding* finding : scan.shown()) {
    if (finding->location) {
      page.add(describe(*finding->location)).add(": ");
    } else if (!finding->files.empty()) {
      page.add(finding->files.front()).add(": ");
    }
    add_title(page, *finding);
    page.line(finding->message);
  }
  add_unread(page, scan.unchecked);
  add_verdict(page, scan);
  return page.text();
}

}  // namespace linkclash::report
