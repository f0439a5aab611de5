// Relocation numbers are those of the x86-64 and AArch64 ABI supplements.
#include <optional>
#include <ranges>

#include "../elf/mapped.hpp"
#include "formats.hpp"

namespace linkclash::binary {
namespace {

using namespace elf;
using Kind = Fixup::Kind;

Kind kind_of(std::uint32_t type) {
  constexpr auto kinds = std::to_array<std::tuple<std::uint32_t, std::uint32_t, Kind>>({
      {8, 1027, Kind::relative},
      {1, 257, Kind::pointer},
      {6, 1025, Kind::slot},
      {7, 1026, Kind::slot},
      {5, 1024, Kind::copy},
      {16, 1028, Kind::tls_module},
      {17, 1029, Kind::tls_offset},
      {18, 1030, Kind::thread_offset},
      {36, 1031, Kind::tls_descriptor},
  });
  for (const auto& [x86_64, aarch64, kind] : kinds) {
    if (type == x86_64 || type == aarch64) return kind;
  }
  return Kind::unknown;
}

class ElfLoadImage final : public LoadImage {
 public:
  explicit ElfLoadImage(const Object& object) : LoadImage(object), tables_(object.content()) {
    const Headers& headers = tables_.headers();
    const Bytes bytes(object.content());
    for (const Segment& segment : headers.segments) {
      if (segment.type == pt_gnu_relro) layout_.constant = {segment.address, segment.memory_size};
      if (segment.type == pt_tls) {
        layout_.tls = {segment.address, segment.file_size};
        layout_.tls_size = segment.memory_size;
        layout_.tls_alignment = std::max<std::uint64_t>(segment.alignment, 1);
      }
      if (segment.type != pt_load) continue;
      layout_.regions.push_back({{segment.address, segment.memory_size},
                                 segment.file_size > 0 ? bytes.slice(segment.offset, segment.file_size).text() : "",
                                 (segment.flags & pf_w) != 0,
                                 (segment.flags & pf_x) != 0});
    }
    layout_.initialisers = routines(dt_init, dt_init_array, dt_init_arraysz);
    layout_.finalisers = routines(dt_fini, dt_fini_array, dt_fini_arraysz);
    std::ranges::reverse(layout_.finalisers);
    layout_.entry = bytes.read<std::uint64_t>(entry_field);
    rela_ = table(dt_rela, dt_relasz);
    relative_count_ = std::min<std::uint64_t>(headers.value(dt_relacount), rela_.size() / rela_size);
  }

  std::vector<Fixup> fixups(Extent extent) override {
    if (!others_) others_ = sorted_others();
    std::vector<Fixup> found;
    // Linkers put the relative relocations first, sorted by address. There can be millions.
    const auto indices = std::views::iota(std::size_t{0}, relative_count_);
    const auto address_of = [this](std::size_t index) { return rela_.read<std::uint64_t>(index * rela_size); };
    for (auto at = std::ranges::lower_bound(indices, extent.address, {}, address_of);
         at != indices.end() && extent.holds(address_of(*at)) && found.size() < extent.size; ++at) {
      found.push_back(read(rela_.from(*at * rela_size)));
    }
    add_packed(extent, found);
    for (const Record& record : within(*others_, extent)) found.push_back(read(Bytes({record.bytes, rela_size})));
    return found;
  }

  [[nodiscard]] std::string_view function_name(std::uint64_t address) const override {
    for (const auto& symbols : {tables_.dynamic_symbols().symbols, tables_.static_symbols()}) {
      for (const SymbolEntry& symbol : symbols) {
        if (symbol.type == stt_func && Extent{symbol.value, symbol.size}.holds(address)) return symbol.name;
      }
    }
    return {};
  }

  [[nodiscard]] bool may_catch(std::uint64_t address) const override {
    const Segment* index = tables_.headers().segment(pt_gnu_eh_frame);
    return index == nullptr || has_handler(tables_.memory(), index->address, address);
  }

 private:
  struct Record {
    std::uint64_t address;
    const char* bytes;
  };
  /// Of DT_RELR: the words from `address` on that are relocated, as bits.
  struct Run {
    std::uint64_t address;
    std::uint64_t words;
  };

  [[nodiscard]] Bytes table(std::uint64_t tag, std::uint64_t size_tag) const {
    return tables_.memory().at(tables_.headers().value(tag)).slice(0, tables_.headers().value(size_tag));
  }

  [[nodiscard]] std::vector<Routine> routines(std::uint64_t tag, std::uint64_t array, std::uint64_t size) const {
    std::vector<Routine> found;
    if (const std::uint64_t function = tables_.headers().value(tag); function != 0) found.push_back({function});
    const std::uint64_t count = table(array, size).size() / 8;
    const std::uint64_t first = tables_.headers().value(array);
    for (std::uint64_t index = 0; index < count; ++index) found.push_back({first + (index * 8), true});
    return found;
  }

  [[nodiscard]] std::vector<Record> sorted_others() const {
    std::vector<Record> records;
    for (const Bytes& part : {rela_.from(relative_count_ * rela_size), table(dt_jmprel, dt_pltrelsz)}) {
      for (std::uint64_t at = 0; part.holds(at, rela_size); at += rela_size) {
        if (part.read<std::uint32_t>(at + 8) == 0) continue;
        records.push_back({part.read<std::uint64_t>(at), part.text().data() + at});
      }
    }
    std::ranges::stable_sort(records, {}, &Record::address);
    return records;
  }

  [[nodiscard]] std::vector<Run> packed_runs() const {
    const Bytes entries = table(dt_relr, dt_relrsz);
    std::vector<Run> runs;
    for (std::uint64_t at = 0, next = 0; entries.holds(at, 8); at += 8) {
      const auto entry = entries.read<std::uint64_t>(at);
      const bool is_address = entry % 2 == 0;
      runs.push_back(is_address ? Run{entry, 1} : Run{next, entry >> 1});
      next = runs.back().address + (is_address ? 8 : 63 * 8);
    }
    std::ranges::stable_sort(runs, {}, &Run::address);
    return runs;
  }

  void add_packed(Extent extent, std::vector<Fixup>& found) {
    if (!packed_) packed_ = packed_runs();
    const std::uint64_t before = std::min<std::uint64_t>(extent.address, 63 * 8);
    for (const Run& run : within(*packed_, {extent.address - before, extent.size + before})) {
      for (std::uint64_t words = run.words; words != 0 && found.size() < extent.size; words &= words - 1) {
        const std::uint64_t address = run.address + (std::countr_zero(words) * 8ULL);
        if (!extent.holds(address)) continue;
        found.push_back({address, Kind::relative, {}, tables_.memory().at(address).read<std::uint64_t>(0)});
      }
    }
  }

  [[nodiscard]] Fixup read(const Bytes& record) const {
    Fixup fixup{
        record.read<std::uint64_t>(0), kind_of(record.read<std::uint32_t>(8)), {}, record.read<std::uint64_t>(16)};
    const auto index = record.read<std::uint32_t>(12);
    if (index == 0) return fixup;
    const SymbolEntry symbol = tables_.dynamic_symbol(index);
    if (!symbol.stays_within_file()) {
      fixup.symbol = symbol.name;
      return fixup;
    }
    fixup.addend += symbol.value;
    if (fixup.kind == Kind::pointer || fixup.kind == Kind::slot) fixup.kind = Kind::relative;
    return fixup;
  }

  MappedTables tables_;
  Bytes rela_;
  std::size_t relative_count_ = 0;
  std::optional<std::vector<Record>> others_;
  std::optional<std::vector<Run>> packed_;
};

}  // namespace

std::unique_ptr<LoadImage> elf_load_image(const Object& object) { return std::make_unique<ElfLoadImage>(object); }

}  // namespace linkclash::binary
