// Since 3.2, Cython joins a module's Python strings with no separator, identifiers last, and compresses the whole.
// Nothing marks the table, so each place where one could start is tried.
#include "linkclash/python/cython_table.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>

#include <deque>
#include <memory>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/text.hpp"
#include "syntax/scanner.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t largest_table = std::size_t{4} << 20U;
constexpr int most_attempts = 16;

/// Every module has these three among its identifiers, in this order.
std::string identifiers_in(std::string_view table) {
  // The name of a nested function has "<locals>" in it.
  const auto belongs = [](char character) { return contains(".<>", {&character, 1}) || is_name_character(character); };
  for (std::size_t mark = find_text(table, "__main__"); mark != npos; mark = find_text(table, "__main__", mark + 1)) {
    std::size_t start = mark;
    std::size_t end = mark;
    while (start > 0 && belongs(table[start - 1])) --start;
    while (end < table.size() && belongs(table[end])) ++end;
    const std::string_view run = table.substr(start, end - start);
    if (contains(run, "__name__") && contains(run, "__test__")) return std::string(run);
    mark = end - 1;
  }
  return {};
}

/// Cython's own format: a byte of flags for each eight literals or references. The stream does not hold its length,
/// so this stops at the first reference that is impossible.
void expand_lzss(std::string_view data, std::string& table) {
  table.clear();
  std::size_t position = 0;
  const auto next = [&]() -> unsigned { return static_cast<unsigned char>(data[position++]); };
  unsigned flags = 0;
  while (position + 4 < data.size() && table.size() < largest_table) {
    if (flags <= 1) flags = next() | 0x100U;
    const bool is_literal = (flags & 1U) != 0;
    flags >>= 1U;
    if (is_literal) {
      table += data[position++];
      continue;
    }
    if (data.substr(position, 4) == std::string_view("\0\0\0\0", 4)) return;  // Padding.
    const unsigned low = next();
    const unsigned high = next();
    std::size_t gap = low;
    std::size_t length = high;
    if (low >= 0x80) {
      gap = low + (high >= 0x80 ? (high & 0x7FU) << 7U : (high & 0x60U) << 2U);
      length = high >= 0x80 ? next() : high & 0x1FU;
    }
    length += 3;
    if (gap + length > table.size()) return;
    table.append(table, table.size() - gap - length, length);
  }
}

std::string from_lzss(std::string_view data) {
  std::string table;
  std::size_t work = 0;
  for (std::size_t end = data.find('\0'); end != npos && end + 1 < data.size(); end = data.find('\0', end + 1)) {
    // A reference needs three bytes to refer to, so the stream starts with three literals.
    if ((static_cast<unsigned char>(data[end + 1]) & 7U) != 7) continue;
    expand_lzss(data.substr(end + 1), table);
    if (!identifiers_in(table).empty()) return table;
    work += table.size();
    if (work > largest_table) break;
  }
  return {};
}

std::size_t expand_zlib(std::string_view data, char* table) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(data.data()));  // It is only read.
  state->avail_in = static_cast<std::uint32_t>(data.size());
  state->next_out = reinterpret_cast<std::uint8_t*>(table);
  state->avail_out = largest_table;
  return isal_inflate(state.get()) == ISAL_DECOMP_OK ? state->total_out : 0;
}

std::size_t expand_bzip2(std::string_view data, char* table) {
  auto size = static_cast<unsigned>(largest_table);
  auto* input = const_cast<char*>(data.data());  // It is only read.
  return BZ2_bzBuffToBuffDecompress(table, &size, input, static_cast<unsigned>(data.size()), 0, 0) == BZ_OK ? size : 0;
}

std::string from_stream(std::string_view data, std::string_view magic, std::size_t (*expand)(std::string_view, char*)) {
  std::unique_ptr<char[]> table;
  std::size_t start = find_text(data, magic);
  for (int attempt = 0; start != npos && attempt < most_attempts;
       ++attempt, start = find_text(data, magic, start + 1)) {
    if (!table) table = std::make_unique_for_overwrite<char[]>(largest_table);
    const std::string_view text(table.get(), expand(data.substr(start), table.get()));
    if (!identifiers_in(text).empty()) return std::string(text);
  }
  return {};
}

}  // namespace

std::string expanded_cython_table(std::string_view data) {
  std::string table = from_stream(data, "\x78\xDA", expand_zlib);
  if (table.empty()) table = from_stream(data, "BZh91AY", expand_bzip2);
  if (table.empty() && contains(data, "LZSS string data")) table = from_lzss(data);
  return table;
}

std::string cython_identifiers(std::string_view data) {
  const std::string table = expanded_cython_table(data);
  return identifiers_in(table.empty() ? data : table);
}

std::vector<std::string_view> split_identifiers(std::string_view identifiers, std::string_view data) {
  constexpr std::string_view first = "__main__", last = "__test__";
  constexpr std::uint32_t longest = 255;
  const std::size_t start = identifiers.find(first);
  if (start == npos) return {};
  const Bytes words(data);
  const auto length_at = [&](std::size_t place) -> std::size_t {
    const std::uint32_t length = words.holds(place, 4) ? words.read<std::uint32_t>(place) : 0;
    return length <= longest ? length : 0;
  };
  // The table is where the lengths lead from one of those two to the other.
  std::size_t work = 0;
  for (std::size_t anchor = 0; anchor < data.size() && work < largest_table; anchor += 4) {
    if (length_at(anchor) != first.size()) continue;
    std::deque<std::string_view> names;
    std::size_t place = anchor;
    for (std::size_t at = start; at < identifiers.size() && length_at(place) != 0; place += 4, ++work) {
      at += names.emplace_back(identifiers.substr(at, length_at(place))).size();
    }
    if (!has(names, last) || !has(names, "__name__")) continue;
    place = anchor - 4;
    for (std::size_t at = start; length_at(place) != 0 && length_at(place) <= at; place -= 4) {
      at -= length_at(place);
      names.push_front(identifiers.substr(at, length_at(place)));
    }
    return {names.begin(), names.end()};
  }
  return {};
}

}  // namespace linkclash::python
