#include "linkclash/report/wording.hpp"

#include <cctype>
#include <unordered_set>

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::report {
namespace {

constexpr std::size_t longest_symbol = 90;
constexpr std::size_t files_shown = 4;
constexpr std::size_t symbols_shown = 3;

/// Replaces what stands between each outermost pair of brackets with "...".
std::string elide(std::string_view name, char open, char close) {
  std::string result;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::string_view before = name.substr(0, at);
    const bool in_operator = before.ends_with("operator") || before.ends_with("operator<");
    if (name[at] == open && !in_operator) {
      if (depth++ == 0) result += name.substr(at + 1).starts_with(close) ? concat(open) : concat(open, "...");
      continue;
    }
    if (depth > 0 && name[at] == close) --depth;
    if (depth == 0) result += name[at];
  }
  return result;
}

void add_list(std::vector<Detail>& lines, std::string_view label, const std::vector<std::string>& items,
              std::size_t limit) {
  // Saying "and 1 more" would take as much room as that one.
  const std::size_t shown = items.size() > limit + 1 ? limit : items.size();
  for (std::size_t at = 0; at < shown; ++at) lines.push_back({std::string(at == 0 ? label : ""), items[at]});
  if (shown < items.size()) lines.push_back({"", concat("and ", items.size() - shown, " more")});
}

void add_witness(std::vector<Detail>& lines, const Witness& witness, bool verbose) {
  if (!witness.path.empty()) {
    std::vector<std::string> calls;
    for (const std::string& call : witness.path) calls.push_back(short_symbol(call));
    constexpr std::size_t calls_shown = 3;
    if (!verbose && calls.size() > calls_shown + 1) {
      calls.erase(calls.begin() + 2, calls.end() - 2);
      calls[1] = "...";
    }
    lines.push_back({"calls", join(calls, " -> ")});
  }
  if (!witness.difference.empty()) lines.push_back({"differs", witness.difference});
  if (verbose) lines.push_back({"grade", concat("conflict ", witness.conflict, ", reach ", witness.reach)});
}

std::string order_advice(const Finding& finding) {
  const auto spell = [](const std::vector<std::string>& order) {
    return order.size() > 2 ? concat("the order ", join(order, ", ")) : join(order, " before ");
  };
  const std::string bad = spell(finding.bad_order);
  const std::string safe = spell(finding.safe_order);
  if (!safe.empty()) return bad.empty() ? concat(safe, " is safe") : concat(safe, " is safe; ", bad, " is not");
  if (finding.every_order_fails) return "no order avoids it";
  return finding.bad_order.size() > 1 ? concat("happens with ", bad) : "";
}

std::size_t count(const std::vector<Finding>& findings, Severity severity) {
  return std::ranges::count(findings, severity, &Finding::severity);
}

}  // namespace

std::string short_symbol(std::string_view symbol) {
  std::string name = demangle(symbol);
  if (name == symbol) return name;
  for (const std::string_view noise : {"__cxx11::", "__1::", "[abi:cxx11]"}) name = replace_all(name, noise, "");
  name = replace_all(name, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string");
  name = replace_all(name, "std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string");
  if (name.size() > longest_symbol) name = elide(name, '(', ')');
  if (name.size() > longest_symbol) name = elide(name, '<', '>');
  return name;
}

std::string describe(const Chain& chain) {
  const std::string steps = join(chain.steps, " -> ");
  return chain.remark.empty() ? steps : concat(steps, " (", chain.remark, ')');
}

std::string describe(const Location& location) {
  return location.line > 0 ? concat(location.file, ':', location.line) : location.file;
}

std::string headline(const Finding& finding) {
  const auto is_part = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("-_./", {&letter, 1});
  };
  std::string text = finding.message;
  for (const auto& [name, version] : finding.versions) {
    for (std::size_t at = text.find(name); at != std::string::npos && !contains(text, concat(name, ' ', version));
         at = text.find(name, at + 1)) {
      const std::size_t end = at + name.size();
      const bool has_number = end + 1 < text.size() && std::isdigit(static_cast<unsigned char>(text[end + 1])) != 0;
      if ((at == 0 || !is_part(text[at - 1])) && (end == text.size() || !is_part(text[end])) && !has_number)
        text.insert(end, concat(' ', version));
    }
  }
  return text;
}

std::vector<Detail> outlook(const Finding& finding) {
  std::vector<Detail> lines;
  if (finding.location) lines.push_back({"at", describe(*finding.location)});
  if (!finding.effect.empty()) lines.push_back({"effect", finding.effect});
  if (std::string order = order_advice(finding); !order.empty()) lines.push_back({"order", std::move(order)});
  if (!finding.fix.empty()) lines.push_back({"fix", std::string(trim(finding.fix))});
  return lines;
}

std::vector<Detail> evidence(const Finding& finding, bool verbose) {
  std::vector<Detail> lines;
  if (finding.chains.empty() || verbose) {
    add_list(lines, finding.files.size() == 1 ? "file" : "files", finding.files,
             verbose ? finding.files.size() : files_shown);
  }
  for (const Detail& detail : finding.details) {
    if (verbose || detail.label != "maintainers") lines.push_back(detail);
  }
  std::vector<std::string> symbols;
  std::unordered_set<std::string> listed;
  for (const std::string& symbol : finding.symbols) {
    if (const auto [name, is_new] = listed.insert(short_symbol(symbol)); is_new) symbols.push_back(*name);
  }
  add_list(lines, symbols.size() == 1 ? "symbol" : "symbols", symbols, verbose ? symbols.size() : symbols_shown);
  if (finding.witness) add_witness(lines, *finding.witness, verbose);
  return lines;
}

std::vector<std::string> evidence_lines(const Finding& finding, bool verbose) {
  std::vector<std::string> lines;
  const auto add = [&](const std::vector<Detail>& details) {
    for (const Detail& detail : details)
      lines.push_back(concat(detail.label, detail.label.empty() ? "  " : ": ", detail.text));
  };
  add(outlook(finding));
  for (const Chain& chain : finding.chains) lines.push_back(describe(chain));
  add(evidence(finding, verbose));
  return lines;
}

std::string tally(const std::vector<Finding>& findings, Severity least) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const std::size_t number = count(findings, severity);
    if (number > 0 && severity >= least) parts.push_back(counted(number, to_string(severity)));
  }
  return in_words(parts);
}

std::string describe(const Summary& summary, const Unchecked& unchecked) {
  std::string text = concat("Audited ", summary.name);
  // A manifest's name ends in the Python and platform that were asked for, and the description says what those are.
  if (const std::size_t asked = text.rfind(" (Python ");
      asked != std::string::npos && summary.description.starts_with("Python "))
    text.erase(asked);
  if (!summary.description.empty()) text += concat(" (", summary.description, ')');
  text += summary.packages > 0 ? concat(": ", counted(summary.packages, "package"), ", ") : ": ";
  if (summary.binaries == 0 && unchecked.empty()) return text + "pure Python, with no native code to clash.";
  return concat(text, counted(summary.binaries, "binary", "binaries"), '.');
}

std::string outcome(const Report& report, const Unchecked& unchecked, Severity least) {
  const std::string found = tally(report.findings, least);
  std::string text = concat("Found ", found, '.');
  if (found.empty()) text = concat("No problems found", proviso(unchecked), '.');
  if (!unchecked.empty()) text += concat(' ', shortfall(unchecked));
  if (report.suppressed > 0) text += concat(' ', counted(report.suppressed, "finding"), " ignored or in the baseline.");
  return text;
}

std::string verdict(const Report& report, const Unchecked& unchecked, Severity least) {
  const std::size_t hidden = least > Severity::note ? count(report.findings, Severity::note) : 0;
  return outcome(report, unchecked, least) +
         (hidden > 0 ? concat(' ', counted(hidden, "note"), " not shown (--verbose).") : "");
}

}  // namespace linkclash::report
