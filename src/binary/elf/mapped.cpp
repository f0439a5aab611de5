#include "mapped.hpp"

#include <algorithm>

namespace linkclash::binary::elf {
namespace {

// Far above any real file, and low enough that work on every pair of them stays quick.
constexpr std::size_t max_segments = 1024;
constexpr std::size_t max_dynamic_entries = 8192;
constexpr std::size_t max_versions = 8192;

/// A Bloom filter, then buckets that each give their first symbol, then each symbol's hash with a last-of-chain bit.
struct GnuHash {
  GnuHash(const Bytes& table, std::uint64_t word_size)
      : first_symbol(table.read<std::uint32_t>(4)), bucket_count(table.read<std::uint32_t>(0)) {
    const std::uint64_t buckets_offset = 16 + (table.read<std::uint32_t>(8) * word_size);
    buckets = table.slice(buckets_offset, bucket_count * 4);
    hashes = table.from(buckets_offset + buckets.size());
  }

  [[nodiscard]] std::uint32_t hash_of(std::uint64_t symbol) const {
    return hashes.read<std::uint32_t>((symbol - first_symbol) * 4);
  }

  std::uint64_t first_symbol;
  std::uint64_t bucket_count;
  Bytes buckets;
  Bytes hashes;
};

std::endian order_of(const Identity& identity) { return identity.big_endian ? std::endian::big : std::endian::little; }

/// How far the file can be read from the start of the first segment, which is further than its size says: patchelf
/// leaves tables that run past it. Whole pages are mapped, and the next segment may go on where they end.
std::uint64_t readable_size(std::span<const Segment> loads) {
  const Segment& first = loads.front();
  std::uint64_t end = first.offset;
  for (const Segment& segment : loads) {
    if (segment.offset > end || segment.address - segment.offset != first.address - first.offset) break;
    end = std::max(end, segment.offset + segment.file_size);
    if (segment.memory_size > segment.file_size) break;  // Zeros follow.
    end = (end + smallest_page - 1) / smallest_page * smallest_page;
  }
  return end - first.offset;
}

}  // namespace

Identity read_identity(std::string_view file) {
  constexpr std::size_t smallest_header = 52;
  if (file.size() < smallest_header) fail("truncated: ", counted(file.size(), "byte"), " cannot hold an ELF header");
  if (file[4] != 1 && file[4] != 2) fail("corrupt: its ELF header is neither 32-bit nor 64-bit");
  if (file[5] != 1 && file[5] != 2) fail("corrupt: its ELF header gives no byte order");
  Identity identity{.is_64_bit = file[4] == 2, .big_endian = file[5] == 2};
  const Bytes bytes(file, order_of(identity));
  identity.type = bytes.read<std::uint16_t>(16);
  identity.machine = bytes.read<std::uint16_t>(18);
  identity.os_abi = bytes.read<std::uint8_t>(7);
  return identity;
}

MappedTables::MappedTables(std::string_view file) : headers_{.identity = read_identity(file)} {
  file_ = Bytes(file, order_of(headers_.identity));
  if (!is_linked_for_cpu(headers_.identity)) return;
  // Section headers lie at the far end of the file, so they are consulted only when something is amiss.
  const auto has_debug_sections = [this] { return is_debug_only(empty_if_damaged([this] { return sections(); })); };
  try {
    read_segments();
    read_loaded_part();
    if (!symbols_.empty() || !has_debug_sections()) return;
  } catch (const Error&) {
    if (!has_debug_sections()) throw;
  }
  headers_ = {.identity = headers_.identity, .debug_only = true};
}

std::uint64_t MappedTables::word(const Bytes& record, std::uint64_t offset_32, std::uint64_t offset_64) const {
  return headers_.identity.is_64_bit ? record.read<std::uint64_t>(offset_64) : record.read<std::uint32_t>(offset_32);
}

Bytes MappedTables::table(std::uint64_t tag, std::string_view what) const {
  const DynamicEntry* entry = headers_.entry(tag);
  if (entry == nullptr) return {};
  const Bytes found = memory_.at(entry->value);
  if (found.empty()) fail("corrupt: its ", what, " lies outside its segments");
  return found;
}

void MappedTables::read_segments() {
  const std::uint64_t entry_size = pick(32, 56);
  const std::uint64_t count = file_.read<std::uint16_t>(pick(44, 56));
  if (count > max_segments) fail("corrupt: it claims ", count, " segments");
  if (count > 0 && file_.read<std::uint16_t>(pick(42, 54)) != entry_size) {
    fail("corrupt: its program headers have the wrong size");
  }
  const Bytes records = file_.slice(word(file_, 28, 32), count * entry_size);
  headers_.segments.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const Bytes record = records.slice(index * entry_size, entry_size);
    headers_.segments.push_back({.type = record.read<std::uint32_t>(0),
                                 .flags = record.read<std::uint32_t>(pick(24, 4)),
                                 .offset = word(record, 4, 8),
                                 .address = word(record, 8, 16),
                                 .file_size = word(record, 16, 32),
                                 .memory_size = word(record, 20, 40),
                                 .alignment = word(record, 28, 48)});
  }
}

void MappedTables::read_loaded_part() {
  check_segments(headers_, file_.size());
  std::vector<Segment> loads;
  std::ranges::copy_if(headers_.segments, std::back_inserter(loads),
                       [](const Segment& segment) { return segment.type == pt_load && segment.file_size != 0; });
  for (std::size_t index = 0; index < loads.size(); ++index) {
    const Segment& segment = loads[index];
    const bool is_code = (segment.flags & pf_x) != 0;
    const std::uint64_t size = is_code ? segment.file_size : readable_size(std::span(loads).subspan(index));
    memory_.add({segment.address, file_.slice(segment.offset, std::min(size, file_.size() - segment.offset)), is_code});
  }
  if (const Segment* interpreter = headers_.segment(pt_interp)) {
    headers_.interpreter =
        empty_if_damaged([&] { return file_.slice(interpreter->offset, interpreter->file_size).string_at(0); });
  }
  if (const Segment* dynamic = headers_.segment(pt_dynamic)) {
    read_dynamic_section(*dynamic);
  } else if (headers_.identity.type == et_dyn) {
    fail("corrupt: it has no dynamic section");
  }
}

void MappedTables::read_dynamic_section(const Segment& segment) {
  const Bytes records = memory_.at(segment.address);
  if (records.empty() || segment.file_size == 0) fail("corrupt: its dynamic section lies outside its segments");
  const std::uint64_t entry_size = pick(8, 16);
  headers_.dynamic.reserve(48);
  for (std::uint64_t offset = 0; records.holds(offset, entry_size); offset += entry_size) {
    const Bytes record = records.slice(offset, entry_size);
    const std::uint64_t tag = word(record, 0, 0);
    if (tag == dt_null) break;
    if (headers_.dynamic.size() == max_dynamic_entries) fail("corrupt: its dynamic section has no end");
    headers_.dynamic.push_back({.tag = tag, .value = word(record, 4, 8)});
  }

  names_ = table(dt_strtab, "string table");
  symbols_ = table(dt_symtab, "symbol table");
  gnu_hash_ = table(dt_gnu_hash, "hash table");
  if (names_.empty() || symbols_.empty()) fail("corrupt: its dynamic section names no symbol table");
  NameBudget budget(file_.size());
  for (DynamicEntry& entry : headers_.dynamic) {
    if (entry.tag == dt_needed || entry.tag == dt_soname || entry.tag == dt_rpath || entry.tag == dt_runpath) {
      entry.text = budget.spend(names_.string_at(entry.value));
    }
  }
  read_defined_versions(budget);
  read_needed_versions(budget);
}

void MappedTables::add_version(const Version& version) {
  if (headers_.versions.size() == max_versions) fail("corrupt: its list of symbol versions has no end");
  headers_.versions.push_back(version);
}

void MappedTables::read_defined_versions(NameBudget& budget) {
  if (headers_.entry(dt_verdef) == nullptr) return;
  Bytes record = table(dt_verdef, "list of defined versions");
  for (std::uint32_t step = 1; step != 0; record = record.from(step)) {
    const auto name = record.read<std::uint32_t>(record.read<std::uint32_t>(12));
    add_version({.index = record.read<std::uint16_t>(4),
                 .flags = record.read<std::uint16_t>(2),
                 .name = budget.spend(names_.string_at(name))});
    step = record.read<std::uint32_t>(16);
  }
}

void MappedTables::read_needed_versions(NameBudget& budget) {
  if (headers_.entry(dt_verneed) == nullptr) return;
  Bytes library = table(dt_verneed, "list of needed versions");
  for (std::uint32_t library_step = 1; library_step != 0; library = library.from(library_step)) {
    const std::string_view file = names_.string_at(library.read<std::uint32_t>(4));
    Bytes record = library.from(library.read<std::uint32_t>(8));
    for (std::uint32_t step = 1; step != 0; record = record.from(step)) {
      add_version({.index = record.read<std::uint16_t>(6),
                   .flags = record.read<std::uint16_t>(4),
                   .name = budget.spend(names_.string_at(record.read<std::uint32_t>(8))),
                   .needed_from = budget.spend(file)});
      step = record.read<std::uint32_t>(12);
    }
    library_step = library.read<std::uint32_t>(12);
  }
}

void MappedTables::add_relocations(std::uint64_t tag, std::uint64_t size, bool with_addends,
                                   std::uint64_t relative_count, std::vector<Relocation>& relocations) const {
  if (size == 0) return;
  const Bytes records = table(tag, "relocation table").slice(0, size);
  const std::uint64_t entry_size = pick(4, 8) * (with_addends ? 3 : 2);
  const std::uint64_t count = size / entry_size;
  if (relative_count < count) relocations.reserve(relocations.size() + count - relative_count);
  for (std::uint64_t index = relative_count; index < count; ++index) {
    const Bytes record = records.slice(index * entry_size, entry_size);
    const std::uint64_t info = word(record, 4, 8);
    const auto type = static_cast<std::uint32_t>(info & pick(0xff, 0xffffffff));
    if (use_of(headers_.identity.machine, type) == 0) continue;
    relocations.push_back({word(record, 0, 0), type, static_cast<std::uint32_t>(info >> pick(8, 32))});
  }
}

std::vector<Relocation> MappedTables::relocations() const {
  std::vector<Relocation> found;
  add_relocations(dt_rela, headers_.value(dt_relasz), true, headers_.value(dt_relacount), found);
  add_relocations(dt_rel, headers_.value(dt_relsz), false, headers_.value(dt_relcount), found);
  add_relocations(dt_jmprel, headers_.value(dt_pltrelsz), headers_.value(dt_pltrel) == dt_rela, 0, found);
  return found;
}

// Nothing that the loader reads gives the number of symbols, but its hash table reaches all that it can find.
std::uint64_t MappedTables::hashed_symbol_count() const {
  if (gnu_hash_.empty()) {
    const Bytes hash = table(dt_hash, "hash table");
    if (hash.empty()) return 0;
    return architecture(headers_.identity) == Arch::s390x ? hash.read<std::uint64_t>(8) : hash.read<std::uint32_t>(4);
  }
  const GnuHash hash(gnu_hash_, pick(4, 8));
  std::uint64_t last = 0;
  for (std::uint64_t bucket = 0; bucket < hash.bucket_count; ++bucket) {
    last = std::max<std::uint64_t>(last, hash.buckets.read<std::uint32_t>(bucket * 4));
  }
  if (last == 0) return hash.first_symbol;
  while ((hash.hash_of(last) & 1) == 0) ++last;
  return last + 1;
}

bool MappedTables::may_define(std::string_view name) const {
  if (gnu_hash_.empty()) return true;
  std::uint32_t wanted = 5381;
  for (const char letter : name) wanted = (wanted * 33) + static_cast<unsigned char>(letter);
  return empty_if_damaged([&] {
    const GnuHash hash(gnu_hash_, pick(4, 8));
    if (hash.bucket_count == 0) return false;
    for (std::uint64_t index = hash.buckets.read<std::uint32_t>(wanted % hash.bucket_count * 4); index != 0; ++index) {
      const std::uint32_t found = hash.hash_of(index);
      if ((found | 1) == (wanted | 1)) return true;
      if ((found & 1) != 0) break;
    }
    return false;
  });
}

SymbolEntry MappedTables::symbol(const Bytes& table, std::uint64_t index, const Bytes& names) const {
  const Bytes record = table.slice(index * pick(16, 24), pick(16, 24));
  const auto info = record.read<std::uint8_t>(pick(12, 4));
  return {.name = names.string_at(record.read<std::uint32_t>(0)),
          .value = word(record, 4, 8),
          .size = word(record, 8, 16),
          .section = record.read<std::uint16_t>(pick(14, 6)),
          .binding = static_cast<std::uint8_t>(info >> 4),
          .type = static_cast<std::uint8_t>(info & 0xf),
          .visibility = static_cast<std::uint8_t>(record.read<std::uint8_t>(pick(13, 5)) & 3)};
}

SymbolEntry MappedTables::dynamic_symbol(std::uint64_t index) const { return symbol(symbols_, index, names_); }

DynamicSymbols MappedTables::dynamic_symbols() const {
  if (headers_.dynamic.empty()) return {};
  DynamicSymbols found{.relocations = relocations()};
  std::uint64_t count = hashed_symbol_count();
  // The hash table of a file that exports nothing does not reach its imports.
  for (const Relocation& relocation : found.relocations) count = std::max(count, std::uint64_t{relocation.symbol} + 1);
  if (count > symbols_.size() / pick(16, 24)) fail("corrupt: its symbol table runs past the end of its segment");

  const Bytes versions = table(dt_versym, "table of symbol versions");
  NameBudget budget(file_.size());
  found.symbols.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    // The symbols are sorted by hash and their names are not, so each name is a cache miss.
    const std::uint64_t ahead = symbols_.read<std::uint32_t>(std::min(index + 16, count - 1) * pick(16, 24));
    if (ahead < names_.size()) __builtin_prefetch(names_.text().data() + ahead);
    SymbolEntry& entry = found.symbols.emplace_back(dynamic_symbol(index));
    budget.spend(entry.name);
    if (!versions.empty()) entry.version = versions.read<std::uint16_t>(index * 2);
  }
  return found;
}

Section MappedTables::section(const Bytes& record) const {
  return {.type = record.read<std::uint32_t>(4),
          .link = record.read<std::uint32_t>(pick(24, 40)),
          .info = record.read<std::uint32_t>(pick(28, 44)),
          .flags = word(record, 8, 8),
          .address = word(record, 12, 16),
          .offset = word(record, 16, 24),
          .size = word(record, 20, 32)};
}

std::vector<Section> MappedTables::sections() const {
  const std::uint64_t offset = word(file_, 32, 40);
  if (offset == 0) return {};
  const std::uint64_t entry_size = pick(40, 64);
  const Bytes records = file_.from(offset);
  // Numbers too large for the ELF header are kept in section 0.
  std::uint64_t count = file_.read<std::uint16_t>(pick(48, 60));
  std::uint64_t names_index = file_.read<std::uint16_t>(pick(50, 62));
  if (count == 0) count = section(records).size;
  if (names_index == shn_xindex) names_index = section(records).link;
  if (count > records.size() / entry_size) fail("truncated or corrupt: its section headers run past its end");

  const Section names_section = section(records.from(names_index * entry_size));
  if (names_section.type != sht_strtab) fail("corrupt: its sections have no names");
  const Bytes names = file_.slice(names_section.offset, names_section.size);
  NameBudget budget(file_.size());
  std::vector<Section> found;
  found.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const Bytes record = records.from(index * entry_size);
    found.emplace_back(section(record)).name = budget.spend(names.string_at(record.read<std::uint32_t>(0)));
  }
  return found;
}

std::vector<SymbolEntry> MappedTables::static_symbols() const {
  const std::vector<Section> all = sections();
  const auto symtab = std::find_if(all.begin(), all.end(), [](const Section& each) { return each.type == sht_symtab; });
  if (symtab == all.end()) return {};
  if (symtab->link >= all.size()) fail("corrupt: its symbols have no names");
  const Bytes records = file_.slice(symtab->offset, symtab->size);
  const Bytes names = file_.slice(all[symtab->link].offset, all[symtab->link].size);
  NameBudget budget(file_.size());
  std::vector<SymbolEntry> found(records.size() / pick(16, 24));
  for (std::size_t index = 0; index < found.size(); ++index) {
    found[index] = symbol(records, index, names);
    budget.spend(found[index].name);
  }
  return found;
}

}  // namespace linkclash::binary::elf
