#include "linkclash/report/isolation.hpp"

#include <array>

#include "linkclash/base/shell.hpp"
#include "linkclash/report/escape.hpp"
#include "linkclash/report/formats.hpp"

namespace linkclash::report {
namespace {

using advice::Isolation;
using advice::TestConflict;
using advice::TestGroup;
using Remedy = TestConflict::Remedy;

std::string arguments_of(const TestGroup& group) {
  std::vector<std::string> words;
  for (const std::string& file : group.files)
    words.push_back(quote_word(printable(file.starts_with('-') ? "./" + file : file)));
  // Empty quotes break what a CI runner would obey, and mean nothing to the shell. A word with "#" is within quotes.
  return replace_all(replace_all(join(words, " "), "##[", "##''["), "##vso[", "##vso''[");
}

std::string headline(const TestConflict& conflict) {
  const std::string files = in_words(conflict.files, 3);
  switch (conflict.remedy) {
    case Remedy::order:
      return concat(files, " must come before ", in_words(conflict.others, 3), ':');
    case Remedy::separate:
      return concat(files, " cannot share a process with ", in_words(conflict.others, 3), ':');
    case Remedy::none:
      break;
  }
  return concat(files, conflict.files.size() == 1 ? " conflicts" : " each conflict",
                " with itself, which no grouping cures:");
}

std::string text(const Isolation& isolation, const Unchecked& unchecked, const Style& style) {
  Page page(style);
  std::size_t files = 0;
  for (const TestGroup& group : isolation.groups) files += group.files.size();
  if (isolation.conflicts.empty() && isolation.groups.size() == 1) {
    return page
        .line(concat("No conflict", proviso(unchecked), ": ", counted(files, "test file"), " can run in one process."),
              unchecked.empty() ? Tone::good : Tone::strong)
        .text();
  }
  std::vector<std::string> explained;
  for (const TestConflict& conflict : isolation.conflicts) {
    page.gap().wrapped(headline(conflict), 0, Tone::strong);
    if (has(explained, conflict.finding.fingerprint) && conflict.remedy != Remedy::none) {
      page.line(concat("  ", conflict.finding.message), Tone::dim);
    } else {
      add_finding(page, conflict.finding);
      explained.push_back(conflict.finding.fingerprint);
    }
  }
  std::size_t number = 0;
  for (const TestGroup& group : isolation.groups) {
    page.gap().line(concat("Process ", ++number, group.order_matters ? ", in this order:" : ":"), Tone::strong);
    for (const std::string& file : group.files) page.line(concat("  ", file));
    if (!group.import_first.empty()) {
      page.wrapped(concat("  Any order works if conftest.py first imports ", in_words(group.import_first), '.'), 2,
                   Tone::dim);
    }
  }
  page.gap().line(concat(counted(files, "test file"), " in ", counted(number, "process", "processes"),
                         ". `pytest --linkclash` runs them so."));
  return page.text();
}

Json conflict_json(const TestConflict& conflict) {
  constexpr auto remedies = std::to_array<std::string_view>({"order", "separate", "none"});
  return Json::object({
      {"remedy", remedies.at(static_cast<std::size_t>(conflict.remedy))},
      {"files", conflict.files},
      {"others", conflict.others},
      {"finding", finding_json(conflict.finding)},
  });
}

std::string json(const Isolation& isolation, const Unchecked& unchecked) {
  const auto& groups = isolation.groups;
  const Json result = document(
      unchecked,
      {
          {"groups", Json::array(groups, [](const TestGroup& group) { return Json(group.files); })},
          {"order_matters", Json::array(groups, [](const TestGroup& group) { return Json(group.order_matters); })},
          {"import_first", Json::array(groups, [](const TestGroup& group) { return Json(group.import_first); })},
          {"conflicts", Json::array(isolation.conflicts, conflict_json)},
      });
  return result.dump();
}

/// On one line, as $GITHUB_OUTPUT takes a value.
std::string matrix(const Isolation& isolation) {
  std::size_t number = 0;
  const auto job = [&number](const TestGroup& group) {
    return Json::object({{"group", ++number}, {"files", arguments_of(group)}});
  };
  const std::string indented = Json::object({{"include", Json::array(isolation.groups, job)}}).dump();
  std::string line;
  for (const std::string_view part : split_lines(indented)) line += trim(part);
  return line + '\n';
}

}  // namespace

std::string render_isolation(std::string_view format, const Isolation& isolation, const Unchecked& unchecked,
                             const Style& style) {
  if (format == "json") return json(isolation, unchecked);
  if (format == "matrix") return matrix(isolation);
  if (format == "text") return text(isolation, unchecked, style);
  std::string commands;
  for (const TestGroup& group : isolation.groups) commands += concat("pytest ", arguments_of(group), '\n');
  return commands;
}

}  // namespace linkclash::report
