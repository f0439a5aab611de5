// The parts of LoadImage. Only ELF has one.
#pragma once

#include <algorithm>

#include "../image.hpp"
#include "linkclash/binary/load_image.hpp"

namespace linkclash::binary {

std::unique_ptr<LoadImage> elf_load_image(const Object& object);
/// Whether a `catch` may cover the call at `address`. `index_address` is that of .eh_frame_hdr.
bool has_handler(const AddressSpace& memory, std::uint64_t index_address, std::uint64_t address);

/// The part of a sorted list that lies in an extent.
template <typename Item>
std::span<const Item> within(const std::vector<Item>& sorted, Extent extent) {
  const auto first = std::ranges::lower_bound(sorted, extent.address, {}, &Item::address);
  return {first,
          std::partition_point(first, sorted.end(), [&](const Item& item) { return extent.holds(item.address); })};
}

}  // namespace linkclash::binary
