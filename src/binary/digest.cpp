#include "linkclash/binary/digest.hpp"

#include <map>

#include "elf/mapped.hpp"
#include "macho/mapped.hpp"

namespace linkclash::binary {
namespace {

class ElfDigests {
 public:
  explicit ElfDigests(std::string_view content) : tables_(content), identity_(tables_.headers().identity) {
    file_ = Bytes(content, identity_.big_endian ? std::endian::big : std::endian::little);
    sections_ = tables_.sections();
    symbols_ = tables_.static_symbols();
    for (const elf::SymbolEntry& symbol : symbols_) {
      if (symbol.binding == elf::stb_local && symbol.size > 0) locals_[{symbol.section, symbol.value}] = &symbol;
    }
    for (const elf::Section& section : sections_) read_references(section);
  }

  Digests all() {
    Digests digests;
    for (const elf::SymbolEntry& symbol : symbols_) {
      const bool is_strong = symbol.binding == elf::stb_global && symbol.section != elf::shn_undef;
      if (is_strong && symbol.section < sections_.size()) digests[Name(symbol.name)] = digest(symbol, deepest);
    }
    return digests;
  }

 private:
  using Place = std::pair<std::uint32_t, std::uint64_t>;  // A section, and an offset in it.

  struct Reference {
    std::uint64_t symbol = 0;
    std::int64_t addend = 0;
  };

  static constexpr int deepest = 4;

  void read_references(const elf::Section& table) {
    if ((table.type != elf::sht_rela && table.type != elf::sht_rel) || table.info >= sections_.size()) return;
    if ((sections_[table.info].flags & elf::shf_alloc) == 0) return;
    const Bytes records = file_.slice(table.offset, table.size);
    spend(records.size());
    const std::size_t width = identity_.is_64_bit ? 8 : 4;
    const auto word = [&](std::size_t offset) -> std::int64_t {
      return identity_.is_64_bit ? records.read<std::int64_t>(offset) : records.read<std::int32_t>(offset);
    };
    for (std::size_t offset = 0; offset < records.size(); offset += width * (table.type == elf::sht_rela ? 3 : 2)) {
      const auto info = static_cast<std::uint64_t>(word(offset + width));
      Reference reference{info >> (identity_.is_64_bit ? 32 : 8),
                          table.type == elf::sht_rela ? word(offset + 2 * width) : 0};
      // An x86-64 instruction counts from its own end, four bytes after the field.
      constexpr std::uint32_t pc32 = 2, plt32 = 4;
      const auto type = static_cast<std::uint32_t>(info);
      if (identity_.machine == elf::em_x86_64 && (type == pc32 || type == plt32) && reference.addend < INT32_MAX) {
        reference.addend += 4;
      }
      references_[{table.info, static_cast<std::uint64_t>(word(offset))}] = reference;
    }
  }

  [[nodiscard]] Bytes content_at(Place place) const {
    if (place.first >= sections_.size() || sections_[place.first].type == elf::sht_nobits) return {};
    const Bytes section = file_.slice(sections_[place.first].offset, sections_[place.first].size);
    return place.second < section.size() ? section.from(place.second) : Bytes();
  }

  std::uint64_t digest(const elf::SymbolEntry& symbol, int depth) {
    if (const auto known = known_.find({&symbol, depth}); known != known_.end()) return known->second;
    const Bytes rest = content_at({symbol.section, symbol.value});
    const Bytes body = rest.slice(0, std::min<std::uint64_t>(symbol.size, rest.size()));
    spend(body.size());
    std::string text = concat(symbol.size, ' ', body.text());
    const auto end = references_.lower_bound({symbol.section, symbol.value + body.size()});
    for (auto at = references_.lower_bound({symbol.section, symbol.value}); at != end && at != references_.end();
         ++at) {
      text += concat(' ', at->first.second - symbol.value, ' ', describe(at->second, depth));
    }
    if (symbol.type == elf::stt_func && depth > 0) {
      for (const elf::SymbolEntry* callee : nearby_callees(symbol, body)) text += hex(digest(*callee, depth - 1));
    }
    return known_[{&symbol, depth}] = stable_hash(text);
  }

  /// A global by its name; a private thing, whose name means nothing, by its content.
  std::string describe(const Reference& reference, int depth) {
    if (reference.symbol >= symbols_.size()) return {};
    const elf::SymbolEntry& symbol = symbols_[reference.symbol];
    if (symbol.binding != elf::stb_local) return concat(hex(stable_hash(symbol.name)), '+', reference.addend);
    const Place place{symbol.section, symbol.value + static_cast<std::uint64_t>(reference.addend)};
    if (auto local = locals_.upper_bound(place); local != locals_.begin()) {
      const elf::SymbolEntry& holder = *(--local)->second;
      if (holder.section == place.first && place.second - holder.value < holder.size) {
        return depth > 0 ? hex(digest(holder, depth - 1)) : "";
      }
    }
    // A literal has no size. It is a string, or else a number, which mostly starts with zero bytes.
    constexpr std::size_t longest_literal = 1024;
    const std::string_view literal = content_at(place).text().substr(0, longest_literal);
    return hex(stable_hash(literal.substr(0, literal.starts_with('\0') ? sizeof(double) : literal.find('\0'))));
  }

  /// The assembler resolves a call to a static function of the same section, so no relocation shows it.
  [[nodiscard]] std::vector<const elf::SymbolEntry*> nearby_callees(const elf::SymbolEntry& caller, Bytes code) const {
    std::vector<const elf::SymbolEntry*> callees;
    const auto consider = [&](std::uint64_t from, std::int64_t distance) {
      const auto found = locals_.find({caller.section, caller.value + from + static_cast<std::uint64_t>(distance)});
      if (distance != 0 && found != locals_.end()) callees.push_back(found->second);
    };
    if (identity_.machine == elf::em_aarch64) {
      for (std::size_t at = 0; code.holds(at, 4); at += 4) {
        const auto instruction = code.read<std::uint32_t>(at);
        const bool is_branch = (instruction & 0x7c00'0000) == 0x1400'0000;  // B or BL, with 26 signed bits of words.
        if (is_branch) consider(at, std::int64_t{static_cast<std::int32_t>(instruction << 6)} >> 4);
      }
    } else if (identity_.machine == elf::em_x86_64 || identity_.machine == elf::em_386) {
      constexpr std::uint8_t call = 0xe8, jump = 0xe9, short_jump = 0xeb;
      for (std::size_t at = 0; code.holds(at, 2); ++at) {
        const auto opcode = code.read<std::uint8_t>(at);
        if (opcode == short_jump) consider(at + 2, code.read<std::int8_t>(at + 1));
        if ((opcode == call || opcode == jump) && code.holds(at, 5)) consider(at + 5, code.read<std::int32_t>(at + 1));
      }
    }
    return callees;
  }

  /// Symbols and tables may overlap, and so describe far more bytes than the file has.
  void spend(std::size_t size) {
    constexpr std::size_t passes = 16;
    spent_ += size;
    if (spent_ / passes > file_.size()) fail("corrupt: its symbols overlap");
  }

  elf::MappedTables tables_;
  elf::Identity identity_;
  Bytes file_;
  std::vector<elf::Section> sections_;
  std::vector<elf::SymbolEntry> symbols_;
  std::map<Place, const elf::SymbolEntry*> locals_;
  std::map<Place, Reference> references_;
  std::map<std::pair<const elf::SymbolEntry*, int>, std::uint64_t> known_;
  std::size_t spent_ = 0;
};

/// Mach-O symbols have no sizes, so each runs to the next. The file's strings count towards every definition.
Digests macho_digests(std::string_view content) {
  const macho::MappedTables tables(content);
  const std::vector<macho::Section>& sections = tables.headers().sections;
  const std::vector<macho::SymbolEntry> symbols = tables.symbol_entries(true);
  const auto bytes_of = [&](const macho::Section& section) {
    return section.offset != 0 ? Bytes(content).slice(section.offset, section.size).text() : "";
  };
  const auto strings = std::ranges::find(sections, "__cstring", &macho::Section::name);
  const std::uint64_t strings_hash = strings != sections.end() ? stable_hash(bytes_of(*strings)) : 0;
  std::map<std::uint64_t, std::optional<std::uint64_t>> hashes;  // By the address of each symbol.
  for (const macho::SymbolEntry& symbol : symbols) {
    if (symbol.is_in_section()) hashes[symbol.value];
  }

  Digests digests;
  for (const macho::SymbolEntry& symbol : symbols) {
    const bool is_strong = (symbol.type & macho::n_ext) != 0 && (symbol.description & macho::n_weak_def) == 0;
    if (!is_strong || !symbol.is_in_section() || symbol.section == 0 || symbol.section > sections.size()) continue;
    std::optional<std::uint64_t>& hash = hashes[symbol.value];
    if (!hash) {
      const macho::Section& section = sections[symbol.section - 1];
      const std::string_view bytes = bytes_of(section);
      const auto next = hashes.upper_bound(symbol.value);
      hash = stable_hash(bytes.substr(std::min<std::uint64_t>(symbol.value - section.address, bytes.size()),
                                      next != hashes.end() ? next->first - symbol.value : bytes.size()));
    }
    digests[Name(macho::without_underscore(symbol.name))] = *hash ^ strings_hash;
  }
  return digests;
}

}  // namespace

Digests definition_digests(const Object& object) {
  return empty_if_damaged([&] {
    return object.header().format == Format::elf ? ElfDigests(object.content()).all() : macho_digests(object.content());
  });
}

}  // namespace linkclash::binary
