// A file as it lies in memory once loaded at its preferred address: what following pointers and code needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "linkclash/base/bytes.hpp"

namespace linkclash::binary {

/// The parts of a file that the loader maps.
class AddressSpace {
 public:
  struct Region {
    std::uint64_t address = 0;
    Bytes content;
    bool executable = false;
  };

  void add(const Region& region) { regions_.push_back(region); }
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  /// From `address` to the end of its region. Empty when the file has nothing there.
  [[nodiscard]] Bytes at(std::uint64_t address) const { return find(address, false); }
  [[nodiscard]] Bytes code_at(std::uint64_t address) const { return find(address, true); }

 private:
  [[nodiscard]] Bytes find(std::uint64_t address, bool code_only) const {
    // A later mapping replaces an earlier one.
    for (std::size_t index = regions_.size(); index-- > 0;) {
      const Region& region = regions_[index];
      if (address - region.address >= region.content.size()) continue;
      return region.executable || !code_only ? region.content.from(address - region.address) : Bytes();
    }
    return {};
  }

  std::vector<Region> regions_;
};

/// A word that the loader fills with a symbol's address.
struct Slot {
  std::uint64_t address = 0;
  std::string_view symbol;        ///< Spelt as Symbol::name is.
  std::uint64_t own_address = 0;  ///< Where this file itself defines the symbol, or 0.
};

inline std::vector<Slot> sorted_by_address(std::vector<Slot> slots) {
  std::stable_sort(slots.begin(), slots.end(), [](const Slot& a, const Slot& b) { return a.address < b.address; });
  return slots;
}

inline const Slot* find_slot(const std::vector<Slot>& sorted, std::uint64_t address) {
  const auto found = std::partition_point(sorted.begin(), sorted.end(),
                                          [address](const Slot& slot) { return slot.address < address; });
  return found != sorted.end() && found->address == address ? &*found : nullptr;
}

struct FunctionRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// Thread-safe. Methods throw Error on a damaged table.
class Image {
 public:
  virtual ~Image() = default;

  [[nodiscard]] const AddressSpace& memory() const { return memory_; }
  /// The functions that run when the file is loaded.
  [[nodiscard]] virtual std::vector<std::uint64_t> initialisers() const = 0;
  /// The address that the word at `address` holds after relocation, or 0 if it does not point into this file.
  [[nodiscard]] virtual std::uint64_t pointer_at(std::uint64_t address) const = 0;
  /// Sorted by address.
  [[nodiscard]] virtual const std::vector<Slot>& slots() const = 0;
  [[nodiscard]] const Slot* slot_at(std::uint64_t address) const { return find_slot(slots(), address); }
  /// Where a call through the slot at `address` leads within this file, if that is quick to find. Otherwise 0.
  [[nodiscard]] virtual std::uint64_t own_callee(std::uint64_t /*address*/) const { return 0; }
  /// The starts of functions on either side of `address`, when the file lists them.
  [[nodiscard]] virtual std::optional<FunctionRange> function_around(std::uint64_t address) const = 0;

 protected:
  AddressSpace memory_;
};

}  // namespace linkclash::binary
