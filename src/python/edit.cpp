#include "linkclash/python/edit.hpp"

#include <algorithm>

#include "linkclash/base/error.hpp"
#include "syntax/source.hpp"

namespace linkclash::python {
namespace {

/// The docstring and the __future__ imports.
bool must_stay_first(const Node& statement) {
  return statement.is(Syntax::string) || statement.is(Syntax::raw_string) ||
         (statement.is(Syntax::import_from) && statement.text() == "__future__");
}

bool is_comment(std::string_view line) {
  return line.starts_with('#') && !line.starts_with("#!") && !contains(line, "coding") && !contains(line, "isort:");
}

}  // namespace

Insertion import_before(std::string_view text, int line, const std::vector<std::string>& modules,
                        std::string_view reason) {
  Source source("", Blob::of(std::string(text)));
  if (!source.problem().empty() || has_utf16_mark(text)) fail("it cannot be parsed, so it is left as it is");
  const std::vector<std::string_view> lines = split_lines(text);
  Insertion insertion{.line_end = contains(text, "\r\n")                          ? "\r\n"
                                  : contains(text, "\r") && !contains(text, "\n") ? "\r"
                                                                                  : "\n"};
  for (const Node& statement : source.root().children()) {
    const int start = source.line_of(statement.offset);
    if (must_stay_first(statement)) continue;
    if (start > line && insertion.line != 0) break;
    insertion.line = start;
    if (statement.is_definition() && !statement.children().empty())
      insertion.line = std::min(start, source.line_of(statement[0].offset));
  }
  if (insertion.line < 1 || static_cast<std::size_t>(insertion.line) > lines.size())
    fail("line ", line, " is in no statement");
  // A statement keeps the comment above it, unless that is the head of the file.
  int first = insertion.line;
  while (first > 1 && is_comment(lines[static_cast<std::size_t>(first) - 2])) --first;
  if (first > 1) insertion.line = first;

  const std::string_view before = insertion.line > 1 ? trim(lines[static_cast<std::size_t>(insertion.line) - 2]) : "";
  const bool follows_code = !before.empty() && !before.starts_with('#');
  if (follows_code) insertion.lines.emplace_back("");
  insertion.lines.insert(insertion.lines.end(), {"# isort: off", concat("# ", reason)});
  for (const std::string& module : modules) insertion.lines.push_back(concat("import ", module, "  # noqa: F401"));
  insertion.lines.insert(insertion.lines.end(), {"", "# isort: on"});
  return insertion;
}

std::string with_insertion(std::string_view text, const Insertion& insertion) {
  const auto offset =
      static_cast<std::size_t>(split_lines(text).at(static_cast<std::size_t>(insertion.line) - 1).data() - text.data());
  return concat(text.substr(0, offset), join(insertion.lines, insertion.line_end), insertion.line_end,
                text.substr(offset));
}

}  // namespace linkclash::python
