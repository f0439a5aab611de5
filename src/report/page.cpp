#include "linkclash/report/page.hpp"

#include <array>

#include "linkclash/base/text.hpp"
#include "linkclash/report/escape.hpp"

namespace linkclash::report {
namespace {

constexpr std::size_t column_gap = 2;
/// A longer cell does not widen its column, or one long path would push every row off the screen.
constexpr std::size_t widest_column = 90;
/// Text that starts closer to the right edge is not wrapped.
constexpr std::size_t least_room = 24;

/// A word that no line has room for is broken, after a slash if it has one.
std::vector<std::string_view> words_of(std::string_view text, std::size_t room) {
  std::vector<std::string_view> words;
  for (std::string_view word : split(text, ' ')) {
    while (word.size() > room) {
      std::size_t end = word.rfind('/', room - 1) + 1;
      if (end < room / 2) end = room;
      while ((word[end] & 0xC0) == 0x80) --end;
      words.push_back(word.substr(0, end));
      word.remove_prefix(end);
    }
    words.push_back(word);
  }
  return words;
}

std::size_t characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

Tone tone_of(Severity severity) {
  constexpr std::array tones = {Tone::note, Tone::warning, Tone::error};
  return tones.at(static_cast<std::size_t>(severity));
}

void Page::put(std::string_view safe, Tone tone) {
  constexpr auto codes = std::to_array<std::string_view>({"", "1", "2", "36", "32", "1;34", "1;33", "1;31"});
  column_ += characters(safe);
  if (style_.colour && tone != Tone::plain && !safe.empty()) {
    text_ += concat("\033[", codes.at(static_cast<std::size_t>(tone)), 'm', safe, "\033[0m");
  } else {
    text_ += safe;
  }
}

void Page::pad_to(std::size_t column) {
  if (column > column_) put(std::string(column - column_, ' '), Tone::plain);
}

Page& Page::add(std::string_view text, Tone tone) {
  put(printable(text), tone);
  return *this;
}

Page& Page::line(std::string_view text, Tone tone) {
  add(text, tone);
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
  column_ = 0;
  return *this;
}

Page& Page::wrapped(std::string_view text, std::size_t indent, Tone tone) {
  if (column_ == 0) pad_to(indent);
  if (style_.width < indent + least_room) return line(text, tone);
  const std::string safe = printable(text);
  std::string pending;
  for (const std::string_view word : words_of(safe, style_.width - indent)) {
    if ((!pending.empty() || column_ > indent) && column_ + characters(pending) + 1 + characters(word) > style_.width) {
      line(pending, tone).pad_to(indent);
      pending.clear();
    }
    pending.append(pending.empty() ? "" : " ").append(word);
  }
  return line(pending, tone);
}

Page& Page::table(const std::vector<Row>& rows, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at + 1 < row.size(); ++at) {
      const std::size_t width = characters(printable(row[at].text));
      if (width <= widest_column) widths[at] = std::max(widths[at], width);
    }
  }
  for (const Row& row : rows) {
    std::size_t start = indent;
    for (std::size_t at = 0; at + 1 < row.size(); ++at) {
      pad_to(start);
      add(row[at].text, row[at].tone);
      start = std::max(start + widths[at], column_) + column_gap;
    }
    pad_to(start);
    if (!row.empty()) wrapped(row.back().text, start, row.back().tone);
  }
  return *this;
}

Page& Page::gap() { return text_.empty() || text_.ends_with("\n\n") ? *this : line(); }

std::string Page::text() const { return without_log_commands(text_); }

}  // namespace linkclash::report
