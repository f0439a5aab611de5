// A 64-bit Mach-O slice as it lies in memory.
//
// With bind opcodes, a pointer in the file is a plain address. With chained fixups it is packed: a bit tells an import
// from a pointer into the file, and some bits give the distance to the next such word in the page.
#include "../image.hpp"

#include <unordered_map>

#include "link_edit.hpp"
#include "linkclash/base/lazy.hpp"
#include "mapped.hpp"

namespace linkclash::binary::macho {
namespace {

constexpr std::uint16_t chained_arm64e = 1, chained_64 = 2, chained_64_offset = 6, chained_arm64e_userland24 = 12;

struct ChainedPointer {
  bool is_import = false;
  std::uint64_t value = 0;  ///< An index into the imports, or an address.
  std::uint64_t next = 0;   ///< In bytes; 0 ends the chain.
};

std::uint64_t low_bits(std::uint64_t word, unsigned count) { return word & ((std::uint64_t{1} << count) - 1); }

ChainedPointer unpack(std::uint64_t word, std::uint16_t format, std::uint64_t base) {
  const bool top_bit = (word >> 63) != 0;
  if (format == chained_64 || format == chained_64_offset) {
    const std::uint64_t target = low_bits(word, 36) + (format == chained_64 ? 0 : base);
    return {top_bit, top_bit ? low_bits(word, 24) : target, low_bits(word >> 51, 12) * 4};
  }
  // The other formats are arm64e's, whose top bit marks a signed pointer.
  const std::uint64_t next = low_bits(word >> 51, 11) * 8;
  if (((word >> 62) & 1) != 0) return {true, low_bits(word, format == chained_arm64e_userland24 ? 24 : 16), next};
  return {false, low_bits(word, top_bit ? 32 : 43) + (format == chained_arm64e && !top_bit ? 0 : base), next};
}

class MachImage final : public Image {
 public:
  explicit MachImage(std::string_view slice)
      : tables_(slice), base_(tables_.headers().base_address()), file_size_(slice.size()) {
    for (const Segment& segment : tables_.headers().segments) {
      if (segment.file_size == 0) continue;
      memory_.add({segment.address, Bytes(slice).slice(segment.offset, segment.file_size),
                   (segment.protection & vm_prot_execute) != 0});
    }
    if (tables_.chained_fixups().empty()) return;
    const Bytes starts = tables_.chained_fixups().from(tables_.chained_fixups().read<std::uint32_t>(4));
    const std::uint64_t count =
        std::min<std::uint64_t>(starts.read<std::uint32_t>(0), tables_.headers().segments.size());
    for (std::uint64_t index = 0; index < count; ++index) {
      const auto offset = starts.read<std::uint32_t>(4 + (index * 4));
      if (offset != 0) chained_segments_.push_back(starts.from(offset));
    }
  }

  std::vector<std::uint64_t> initialisers() const override {
    std::vector<std::uint64_t> functions;
    for (const Section& section : tables_.headers().sections) {
      const bool offsets = (section.flags & section_type) == s_init_func_offsets;
      if (!offsets && (section.flags & section_type) != s_mod_init_func_pointers) continue;
      const Bytes list = memory_.at(section.address).slice(0, section.size);
      for (std::uint64_t at = 0; at < list.size() && functions.size() < file_size_ / 4; at += offsets ? 4 : 8) {
        functions.push_back(offsets ? base_ + list.read<std::uint32_t>(at) : pointer_at(section.address + at));
      }
    }
    std::erase(functions, 0);
    return functions;
  }

  std::uint64_t pointer_at(std::uint64_t address) const override {
    const Bytes word = memory_.at(address);
    if (!word.holds(0, 8)) return 0;
    const auto packed = word.read<std::uint64_t>(0);
    if (chained_segments_.empty() || packed == 0) return packed;
    const ChainedPointer pointer = unpack(packed, chained_segments_.front().read<std::uint16_t>(6), base_);
    if (!pointer.is_import) return pointer.value;
    const Slot* slot = slot_at(address);
    return slot != nullptr ? slot->own_address : 0;
  }

  const std::vector<Slot>& slots() const override {
    return slots_.get([this] { return read_slots(); });
  }

  std::optional<FunctionRange> function_around(std::uint64_t address) const override {
    const auto& starts =
        function_starts_.get([this] { return read_function_starts(tables_.function_starts(), base_); });
    if (starts.empty()) return std::nullopt;
    const auto next = std::upper_bound(starts.begin(), starts.end(), address);
    return FunctionRange{next != starts.begin() ? *(next - 1) : 0, next != starts.end() ? *next : UINT64_MAX};
  }

 private:
  /// One for each bind, in their order.
  std::vector<Slot> bound_slots() const {
    const std::vector<Bind> binds = tables_.binds();
    std::unordered_map<std::string_view, std::uint64_t> own;  // A large file binds far fewer names than it exports.
    std::vector<const std::uint64_t*> targets;
    for (std::size_t at = 0; at < binds.size(); ++at) {
      const bool repeats = at > 0 && binds[at].name == binds[at - 1].name;
      targets.push_back(repeats ? targets.back() : &own[binds[at].name]);
    }
    for (const Export& each : tables_.exports()) {
      const auto found = own.find(each.name);
      if (found == own.end() || found->second != 0 || (each.flags & export_reexport) != 0) continue;
      found->second = base_ + each.value;
    }
    std::vector<Slot> slots;
    slots.reserve(binds.size());
    for (std::size_t at = 0; at < binds.size(); ++at) {
      slots.push_back({binds[at].address, without_underscore(binds[at].name), *targets[at]});
    }
    return slots;
  }

  std::vector<Slot> read_slots() const {
    std::vector<Slot> bound = bound_slots();
    if (tables_.chained_fixups().empty()) return sorted_by_address(std::move(bound));

    std::vector<Slot> slots;
    std::uint64_t words_left = file_size_ / 4;
    for (const Bytes& segment : chained_segments_) follow_chains(segment, bound, words_left, slots);
    return sorted_by_address(std::move(slots));
  }

  void follow_chains(const Bytes& segment, const std::vector<Slot>& imports, std::uint64_t& words_left,
                     std::vector<Slot>& slots) const {
    constexpr std::uint16_t no_chain = 0xffff;
    for (std::uint64_t page = 0; page < segment.read<std::uint16_t>(20); ++page) {
      const auto start = segment.read<std::uint16_t>(22 + (page * 2));
      if (start == no_chain) continue;
      std::uint64_t address = base_ + segment.read<std::uint64_t>(8) + (page * segment.read<std::uint16_t>(4)) + start;
      for (ChainedPointer pointer{.next = 1}; pointer.next != 0; address += pointer.next) {
        if (words_left-- == 0) fail("corrupt: its chained fixups cover more words than it has");
        pointer = unpack(memory_.at(address).read<std::uint64_t>(0), segment.read<std::uint16_t>(6), base_);
        if (pointer.is_import && pointer.value < imports.size()) {
          slots.emplace_back(imports[pointer.value]).address = address;
        }
      }
    }
  }

  MappedTables tables_;
  std::uint64_t base_;
  std::size_t file_size_;
  std::vector<Bytes> chained_segments_;  ///< Each a dyld_chained_starts_in_segment.
  Lazy<std::vector<Slot>> slots_;
  Lazy<std::vector<std::uint64_t>> function_starts_;
};

}  // namespace

std::unique_ptr<const Image> make_image(std::string_view slice) { return std::make_unique<MachImage>(slice); }

}  // namespace linkclash::binary::macho
