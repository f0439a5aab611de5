#include "image.hpp"

#include <algorithm>
#include <ranges>

namespace linkclash::binary::pe {

PeImage::PeImage(std::string_view file, const Tables& tables) : tables_(tables) {
  for (const Section& section : tables.sections) {
    memory_.add({section.address, Bytes(file).slice(section.size != 0 ? section.offset : 0, section.size),
                 (section.flags & executable) != 0});
  }
  for (const Library& library : tables.libraries) {
    for (const Import& entry : library.imports) {
      if (entry.slot != 0) slots_.push_back({entry.slot, entry.name});
    }
  }
  slots_ = sorted_by_address(std::move(slots_));
}

std::uint64_t PeImage::pointer_at(std::uint64_t address) const {
  const Bytes word = memory_.at(address);
  const std::uint64_t target = tables_.is_64_bit && word.holds(0, 8) ? word.read<std::uint64_t>(0) - tables_.base : 0;
  return memory_.at(target).empty() ? 0 : target;
}

std::optional<FunctionRange> PeImage::function_around(std::uint64_t address) const {
  constexpr std::uint16_t x86_64 = 0x8664;
  constexpr std::uint32_t entry_size = 12;
  const Bytes table = memory_.at(tables_.unwind_table);
  const auto count =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(tables_.unwind_size, table.size()) / entry_size);
  if (tables_.machine != x86_64 || count == 0) return std::nullopt;
  const auto start_of = [&](std::uint32_t index) {
    return table.read<std::uint32_t>(std::uint64_t{index} * entry_size);
  };
  const auto indices = std::views::iota(0U, count);
  const auto next = static_cast<std::uint32_t>(
      std::ranges::partition_point(indices, [&](std::uint32_t index) { return start_of(index) <= address; }) -
      indices.begin());
  return FunctionRange{next > 0 ? start_of(next - 1) : 0, next < count ? start_of(next) : UINT64_MAX};
}

}  // namespace linkclash::binary::pe
