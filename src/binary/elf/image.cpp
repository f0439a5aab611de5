// A 64-bit ELF file as it lies in memory.
#include <algorithm>

#include "linkclash/base/lazy.hpp"
#include "mapped.hpp"

namespace linkclash::binary::elf {
namespace {

/// The number of indices below `count` for which `is_before` holds, given that those come first.
template <typename Test>
std::uint64_t partition_index(std::uint64_t count, const Test& is_before) {
  std::uint64_t low = 0;
  while (low < count) {
    const std::uint64_t middle = low + ((count - low) / 2);
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// Empty when the table, which linkers sort by address, has none for `address`.
Bytes find_relocation(const Bytes& table, std::uint64_t address) {
  const auto is_before = [&](std::uint64_t index) { return table.read<std::uint64_t>(index * rela_size) < address; };
  const Bytes found = table.from(partition_index(table.size() / rela_size, is_before) * rela_size);
  return found.holds(0, rela_size) && found.read<std::uint64_t>(0) == address ? found : Bytes();
}

class ElfImage final : public Image {
 public:
  explicit ElfImage(std::string_view file) : tables_(file), file_size_(file.size()) {
    memory_ = tables_.memory();
    const Headers& headers = tables_.headers();
    if (headers.identity.is_64_bit) {
      rela_ = memory_.at(headers.value(dt_rela)).slice(0, headers.value(dt_relasz));
      jump_slots_ = memory_.at(headers.value(dt_jmprel)).slice(0, headers.value(dt_pltrelsz));
    }
    relative_count_ = std::min<std::uint64_t>(headers.value(dt_relacount), rela_.size() / rela_size);
    if (const Segment* index = headers.segment(pt_gnu_eh_frame)) find_function_starts(index->address);
  }

  std::vector<std::uint64_t> initialisers() const override {
    const Headers& headers = tables_.headers();
    std::vector<std::uint64_t> functions = {headers.value(dt_init)};
    const std::uint64_t array = headers.value(dt_init_array);
    const std::uint64_t size = std::min<std::uint64_t>(headers.value(dt_init_arraysz), memory_.at(array).size());
    for (std::uint64_t offset = 0; offset + 8 <= size; offset += 8) functions.push_back(pointer_at(array + offset));
    std::erase(functions, 0);
    return functions;
  }

  std::uint64_t pointer_at(std::uint64_t address) const override {
    // GNU ld and packed relocations leave the target in place. Otherwise only a relocation's addend has it.
    const Bytes word = memory_.at(address);
    if (!word.holds(0, 8)) return 0;
    if (const auto target = word.read<std::uint64_t>(0); target != 0) return target;
    const Bytes relative = find_relocation(rela_.slice(0, relative_count_ * rela_size), address);
    if (!relative.empty()) return relative.read<std::uint64_t>(16);
    if (const Slot* slot = slot_at(address)) return slot->own_address;
    return relative_count_ == 0 ? unsorted_target(address) : 0;
  }

  const std::vector<Slot>& slots() const override {
    return slots_.get([this] { return read_slots(); });
  }

  std::uint64_t own_callee(std::uint64_t address) const override {
    const Bytes relocation = find_relocation(jump_slots_, address);
    if (relocation.empty()) return 0;
    const SymbolEntry symbol = tables_.dynamic_symbol(relocation.read<std::uint64_t>(8) >> 32);
    return symbol.section != shn_undef ? symbol.value : 0;
  }

  std::optional<FunctionRange> function_around(std::uint64_t address) const override {
    const std::uint64_t count = function_starts_.size() / 8;
    const auto start = [this](std::uint64_t index) {
      return function_base_ + static_cast<std::uint64_t>(function_starts_.read<std::int32_t>(index * 8));
    };
    const std::uint64_t next = partition_index(count, [&](std::uint64_t index) { return start(index) <= address; });
    if (count == 0) return std::nullopt;
    return FunctionRange{next > 0 ? start(next - 1) : 0, next < count ? start(next) : UINT64_MAX};
  }

 private:
  // .eh_frame_hdr has a sorted table of functions for the unwinder.
  void find_function_starts(std::uint64_t address) {
    const Bytes index = memory_.at(address);
    if (!index.text().starts_with(usual_eh_frame_header) || !index.holds(0, 12)) return;
    const std::uint64_t size = std::uint64_t{index.read<std::uint32_t>(8)} * 8;
    if (index.holds(12, size)) function_starts_ = index.slice(12, size);
    function_base_ = address;
  }

  std::vector<Slot> read_slots() const {
    std::vector<Slot> slots;
    NameBudget budget(file_size_ * 8);
    SymbolEntry symbol;
    std::uint32_t index = 0;
    for (const Relocation& relocation : tables_.relocations()) {
      if (relocation.symbol == 0) continue;
      // Linkers sort relocations by symbol.
      if (relocation.symbol != index) symbol = tables_.dynamic_symbol(relocation.symbol);
      index = relocation.symbol;
      const bool has_address = symbol.section != shn_undef && symbol.type != stt_tls;
      slots.push_back({relocation.address, budget.spend(symbol.name), has_address ? symbol.value : 0});
    }
    return sorted_by_address(std::move(slots));
  }

  /// For files linked with -z nocombreloc, whose relative relocations are neither counted nor sorted.
  std::uint64_t unsorted_target(std::uint64_t address) const {
    const std::vector<Slot>& targets = unsorted_targets_.get([this] {
      std::vector<Slot> found;
      for (std::uint64_t offset = 0; rela_.holds(offset, rela_size); offset += rela_size) {
        found.push_back({rela_.read<std::uint64_t>(offset), {}, rela_.read<std::uint64_t>(offset + 16)});
      }
      return sorted_by_address(std::move(found));
    });
    const Slot* target = find_slot(targets, address);
    return target != nullptr ? target->own_address : 0;
  }

  MappedTables tables_;
  std::size_t file_size_;
  Bytes rela_;
  Bytes jump_slots_;
  std::uint64_t relative_count_ = 0;
  Bytes function_starts_;
  std::uint64_t function_base_ = 0;
  Lazy<std::vector<Slot>> slots_;
  Lazy<std::vector<Slot>> unsorted_targets_;
};

}  // namespace

std::unique_ptr<const Image> make_image(std::string_view file) { return std::make_unique<ElfImage>(file); }

}  // namespace linkclash::binary::elf
