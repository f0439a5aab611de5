#include "fix.hpp"

#include <algorithm>
#include <map>

#include "linkclash/advice/user_source.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/python/edit.hpp"
#include "linkclash/report/escape.hpp"
#include "terminal.hpp"

namespace linkclash::cli {
namespace {

using advice::ImportEdit;

/// Each file's last line comes first, so that an edit moves no line that is still to be edited.
std::map<std::string, std::vector<ImportEdit>> edits_by_file(audit::Audit& audit, const Report& report) {
  std::map<std::string, std::vector<ImportEdit>> by_file;
  for (const auto& subject : audit.subjects()) {
    for (const ImportEdit& edit : advice::import_edits(*subject->trials, subject->findings, subject->loads->scripts)) {
      const auto is_reported = [&](const Finding& finding) {
        return finding.rule == edit.rule && has(finding.bad_order, edit.culprit);
      };
      const auto is_own = [&](const process::Entry* script) { return script->name == edit.file; };
      if (std::ranges::none_of(report.findings, is_reported) || std::ranges::none_of(subject->loads->scripts, is_own))
        continue;
      std::vector<ImportEdit>& edits = by_file[edit.file];
      const auto covers = [&](const ImportEdit& known) {
        return known.modules == edit.modules && known.line <= edit.line;
      };
      if (std::ranges::none_of(edits, covers)) edits.push_back(edit);
    }
  }
  for (auto& [file, edits] : by_file) std::ranges::stable_sort(edits, std::greater(), &ImportEdit::line);
  return by_file;
}

/// With no line of context, which patch and `git apply --unidiff-zero` take.
std::string as_diff(const std::string& name, std::vector<python::Insertion> insertions) {
  std::string diff = concat("--- ", report::printable(name), "\n+++ ", report::printable(name), '\n');
  std::ranges::reverse(insertions);
  std::size_t added = 0;
  for (const python::Insertion& insertion : insertions) {
    diff += concat("@@ -", insertion.line - 1, ",0 +", static_cast<std::size_t>(insertion.line) + added, ',',
                   insertion.lines.size(), " @@\n");
    for (const std::string& line : insertion.lines) diff += concat('+', report::printable(line), insertion.line_end);
    added += insertion.lines.size();
  }
  return diff;
}

bool is_module_name(std::string_view name) {
  return std::ranges::all_of(
      name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; });
}

}  // namespace

std::size_t fix_imports(audit::Audit& audit, const Report& report, bool only_show) {
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::note && finding.location && finding.safe_order.empty())
      tell(Severity::warning, concat("no order of imports cures this, so it is left: ", finding.message));
  }
  std::size_t files = 0;
  for (const auto& [file, edits] : edits_by_file(audit, report)) {
    const std::string name(relative_to(file, current_folder()));
    try {
      if (!file.ends_with(".py")) fail("a notebook is not edited");
      std::string text = read_host_file(file);
      std::vector<python::Insertion> insertions;
      for (const ImportEdit& edit : edits) {
        // The names come from the target, and go into code.
        if (!is_module_name(edit.culprit) || !std::ranges::all_of(edit.modules, is_module_name))
          fail("a module's name is no identifier");
        const std::string reason =
            concat("Before ", edit.culprit, ", or their native libraries clash (linkclash: ", edit.rule, ").");
        text = python::with_insertion(
            text, insertions.emplace_back(python::import_before(text, edit.line, edit.modules, reason)));
      }
      if (only_show) {
        print(as_diff(name, insertions));
      } else {
        replace_host_file(file, text);
        tell(Severity::note, concat("changed ", name));
      }
      ++files;
    } catch (const Error& error) {
      tell(Severity::warning, concat(name, ": ", error.what()));
    }
  }
  return files;
}

}  // namespace linkclash::cli
