// For a pull request's comment or a job's summary.
#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/wording.hpp"
#include "writers.hpp"

namespace linkclash::report {
namespace {

/// An indented block, which unlike a fenced one no line can close.
std::string code_block(const std::vector<std::string>& lines) {
  std::string block;
  for (const std::string& line : lines) block += concat("    ", printable(line), '\n');
  return block.empty() ? block : '\n' + block;
}

std::string finding_markdown(const Scan& scan, const Finding& finding) {
  std::string text = concat("\n### ", to_string(finding.severity), ": ", escape_markdown(finding.rule), "\n\n**",
                            escape_markdown(trim(finding.message)), "**\n");
  std::vector<std::string> chains;
  for (const Chain& chain : finding.chains) chains.push_back(describe(chain));
  text += code_block(chains);
  std::vector<Detail> details = outlook(finding);
  for (Detail& detail : evidence(finding, scan.style.verbose)) details.push_back(std::move(detail));
  if (scan.report.environments.size() > 1) details.push_back({"in", finding.environment});
  for (const Detail& detail : details) {
    text += detail.label.empty() ? ", " : concat("\n- **", escape_markdown(detail.label), ":** ");
    text += escape_markdown(detail.text);
  }
  return details.empty() ? text : text + '\n';
}

}  // namespace

std::string write_markdown(const Scan& scan) {
  std::string text =
      concat("## linkclash\n\n", escape_markdown(verdict(scan.report, scan.unchecked, scan.least_shown())), "\n\n");
  for (const Summary& summary : scan.report.environments) {
    text += concat("- ", escape_markdown(describe(summary, scan.unchecked)), '\n');
  }
  if (!scan.report.complete()) {
    text += concat("\n**", incompleteness(scan.unchecked), ":**\n", code_block(scan.report.unread));
  }
  for (const Finding* finding : scan.shown()) text += finding_markdown(scan, *finding);
  return without_log_commands(text);
}

}  // namespace linkclash::report
