// Internal. Text for a terminal or a log. Whatever is added stays on its line, so callers escape nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"

namespace linkclash::report {

struct Style {
  bool colour = false;
  bool verbose = false;
  std::size_t width = 0;  ///< Where to wrap; with 0, lines stay whole for grep.
};

enum class Tone : std::uint8_t { plain, strong, dim, accent, good, note, warning, error };

Tone tone_of(Severity severity);

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};
using Row = std::vector<Cell>;

class Page {
 public:
  explicit Page(Style style) : style_(style) {}

  [[nodiscard]] const Style& style() const { return style_; }

  Page& add(std::string_view text, Tone tone = Tone::plain);
  /// Adds the text and ends the line.
  Page& line(std::string_view text = {}, Tone tone = Tone::plain);
  /// Like `line`, but wraps at the style's width, and goes on at column `indent`.
  Page& wrapped(std::string_view text, std::size_t indent = 0, Tone tone = Tone::plain);
  /// Aligns the cells in columns, and wraps each row's last.
  Page& table(const std::vector<Row>& rows, std::size_t indent = 0);
  /// One empty line, unless the page is empty or ends with one.
  Page& gap();

  [[nodiscard]] std::string text() const;

 private:
  void put(std::string_view safe, Tone tone);
  void pad_to(std::size_t column);

  Style style_;
  std::string text_;
  std::size_t column_ = 0;
};

}  // namespace linkclash::report
