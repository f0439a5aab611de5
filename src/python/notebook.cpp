#include "notebook.hpp"

#include <nlohmann/json.hpp>

#include "linkclash/base/error.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

using Json = nlohmann::json;
constexpr std::size_t npos = std::string_view::npos;

bool is_timing_magic(std::string_view name) { return name == "time" || name == "timeit" || name == "prun"; }

std::string quoted(std::string_view text) { return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string magic_as_python(std::string_view magic) {
  const std::size_t space = std::min(magic.find(' '), magic.size());
  const std::string_view name = magic.substr(0, space);
  const std::string_view rest = trim(magic.substr(space));
  if (is_timing_magic(name) && !rest.empty() && !rest.starts_with('-')) return std::string(rest);
  if (name == "load_ext") return concat("__import__(", quoted(rest), ")");
  const std::size_t equals = rest.find_first_of("= ");
  if ((name != "env" && name != "set_env") || equals == npos) return "pass";
  return concat("__import__('os').environ[", quoted(rest.substr(0, equals)),
                "] = ", quoted(trim(rest.substr(equals + 1))));
}

std::string line_as_python(std::string_view line) {
  const std::string_view code = trim(line);
  const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  // At the start of a continued line, "% x" and "!= x" are operators.
  const bool is_operator = code.starts_with("% ") || code.starts_with("!=");
  if (code.empty() || code.starts_with('#') || is_operator) return std::string(line);
  if (code[0] == '%') return concat(indent, magic_as_python(code.substr(1)));
  const bool asks_help = code[0] == '?' || (code.back() == '?' && !contains(code, " "));
  if (code[0] == '!' || asks_help) return concat(indent, "pass");
  const std::size_t equals = line.find('=');
  if (equals == npos || !is_identifier(trim(line.substr(0, equals)))) return std::string(line);
  return trim(line.substr(equals + 1)).find_first_of("!%") == 0 ? concat(line.substr(0, equals), "= ...")
                                                                : std::string(line);
}

std::string text_of(const Json& source) {
  if (source.is_string()) return source.get<std::string>();
  std::string text;
  for (const Json& line : source) text += line.is_string() ? line.get<std::string>() : "";
  return text;
}

/// The code of a cell; empty when a cell magic makes it another language's.
std::string cell_as_python(std::string_view text) {
  std::string code;
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with("%%") && trim(code).empty()) {
      const std::string_view name = split(trim(line.substr(2)), ' ')[0];
      if (!is_timing_magic(name) && name != "capture") return {};
    } else {
      code += line_as_python(line);
    }
    code += '\n';
  }
  return code;
}

/// Finds where each cell's source starts in the file. Jupyter writes each line of code on a line of its own.
class CellLines {
 public:
  explicit CellLines(std::string_view content) : content_(content) {}

  std::size_t next() {
    std::size_t key = content_.find(R"("source":)", position_);
    while (key != npos && content_[key - 1] == '\\') key = content_.find(R"("source":)", key + 1);
    if (key == npos) return line_;
    const std::size_t first = std::min(content_.find_first_of("\"]", key + 9), content_.size());
    line_ += static_cast<std::size_t>(std::count(content_.begin() + position_, content_.begin() + first, '\n'));
    position_ = first;
    return line_;
  }

 private:
  std::string_view content_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
};

}  // namespace

std::vector<Cell> notebook_cells(std::string_view content) {
  // No callback drops the outputs: with one, the parser goes through all earlier cells at the end of each.
  const Json notebook = Json::parse(content, nullptr, false);
  if (!notebook.is_object()) fail("not a notebook: it is not a JSON object");
  const auto cells = notebook.find("cells");
  if (cells == notebook.end() || !cells->is_array()) fail("not a notebook of format 4: it has no list of cells");
  CellLines lines(content);
  std::vector<Cell> sources;
  for (const Json& cell : *cells) {
    if (!cell.is_object() || !cell.contains("source")) continue;
    const std::size_t line = lines.next();
    if (!cell.contains("cell_type") || cell["cell_type"] != "code") continue;
    sources.push_back({cell_as_python(text_of(cell["source"])), static_cast<int>(line) + 1});
  }
  return sources;
}

}  // namespace linkclash::python
