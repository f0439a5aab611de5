// Whether an ELF function has a `catch` around a call. The tables are those of the Linux Standard Base (.eh_frame) and
// of the Itanium C++ ABI's personality routine (.gcc_except_table).
#include <ranges>

#include "../elf/format.hpp"
#include "../leb128.hpp"
#include "formats.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::binary {
namespace {

constexpr std::uint8_t omitted = 0xff;

class Cursor {
 public:
  Cursor(const AddressSpace& memory, std::uint64_t address) : bytes_(memory.at(address)), start_(address) {}

  [[nodiscard]] std::uint64_t address() const { return start_ + offset_; }
  template <std::integral Number>
  std::uint64_t take() {
    offset_ += sizeof(Number);
    return static_cast<std::uint64_t>(bytes_.read<Number>(offset_ - sizeof(Number)));
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(take<std::uint8_t>()); }
  std::string_view string() {
    const std::string_view text = bytes_.string_at(offset_);
    offset_ += text.size() + 1;
    return text;
  }

  std::uint64_t number() { return read_leb128(bytes_, offset_, "exception tables"); }

  /// In one of the DW_EH_PE encodings.
  std::uint64_t encoded(std::uint8_t encoding) {
    constexpr unsigned leb128 = 1, unsigned_word = 3, signed_word = 11, from_here = 0x10;
    const std::uint64_t here = address();
    const unsigned format = encoding & 0xfU;
    std::uint64_t value = 0;
    if (format == leb128) {
      value = number();
    } else if (format == unsigned_word || format == signed_word) {
      value = format == signed_word ? take<std::int32_t>() : take<std::uint32_t>();
    } else {
      if (format % 4 != 0) fail("its exception tables have an unknown encoding");
      value = take<std::uint64_t>();
    }
    return value != 0 && (encoding & 0x70U) == from_here ? here + value : value;
  }

 private:
  Bytes bytes_;
  std::uint64_t start_;
  std::uint64_t offset_ = 0;
};

/// The address of the table that a frame description (FDE) names, or 0. Its common entry (CIE) gives the encodings.
std::uint64_t call_site_table(const AddressSpace& memory, std::uint64_t description) {
  Cursor own(memory, description + 4);
  Cursor common(memory, description + 4 - own.take<std::uint32_t>() + 9);
  const std::string_view letters = common.string();
  if (!letters.starts_with("zPLR")) return 0;
  // Two alignments, the return register and the length of the rest.
  for (int field = 0; field < 4; ++field) common.number();
  common.encoded(common.byte());
  const std::uint8_t table_encoding = common.byte();
  const std::uint8_t code_encoding = common.byte();
  own.encoded(code_encoding);
  own.encoded(code_encoding);
  own.number();
  return table_encoding == omitted ? 0 : own.encoded(table_encoding);
}

/// Whether the call at `offset` in the function has an action, which is a `catch` or an exception specification.
bool has_action(Cursor table, std::uint64_t offset) {
  if (table.byte() != omitted) return true;
  if (table.byte() != omitted) table.number();
  const std::uint8_t encoding = table.byte();
  const std::uint64_t size = table.number();
  for (const Extent sites{table.address(), size}; sites.holds(table.address());) {
    const Extent calls{table.encoded(encoding), table.encoded(encoding)};
    table.encoded(encoding);
    if (table.number() != 0 && calls.holds(offset)) return true;
  }
  return false;
}

}  // namespace

bool has_handler(const AddressSpace& memory, std::uint64_t index_address, std::uint64_t address) {
  const Bytes index = memory.at(index_address);
  if (!index.text().starts_with(elf::usual_eh_frame_header)) return true;
  const auto column = [&](std::uint64_t row, std::uint64_t offset) {
    return index_address + static_cast<std::uint64_t>(index.read<std::int32_t>(12 + (row * 8) + offset));
  };
  const auto rows = std::views::iota(std::uint32_t{0}, index.read<std::uint32_t>(8));
  const auto after = std::ranges::upper_bound(rows, address, {}, [&](std::uint32_t row) { return column(row, 0); });
  if (after == rows.begin()) return false;
  const std::uint32_t row = *std::ranges::prev(after);
  const std::uint64_t table = call_site_table(memory, column(row, 4));
  return table != 0 && has_action(Cursor(memory, table), address - column(row, 0));
}

}  // namespace linkclash::binary
