#include "mapped.hpp"

#include "link_edit.hpp"

namespace linkclash::binary::macho {
namespace {

// Far above any real file: a symbol can name only 255 sections, and a bind only 16 segments.
constexpr std::uint32_t max_commands = 16384;
constexpr std::size_t max_segments = 256;
constexpr std::size_t max_sections = 4096;

std::endian order_of(const Identity& identity) { return identity.big_endian ? std::endian::big : std::endian::little; }

std::string_view fixed_name(const Bytes& record, std::uint64_t offset) {
  const std::string_view field = record.slice(offset, 16).text();
  return field.substr(0, field.find('\0'));
}

std::uint64_t word(const Bytes& record, std::uint64_t offset, bool wide) {
  return wide ? record.read<std::uint64_t>(offset) : record.read<std::uint32_t>(offset);
}

}  // namespace

Identity read_identity(std::string_view slice) {
  Identity identity{.big_endian = slice.starts_with('\xfe')};
  const Bytes header = Bytes(slice, order_of(identity)).slice(0, 28);
  const auto magic = header.read<std::uint32_t>(0);
  if (magic != 0xfeedface && magic != 0xfeedfacf) fail("corrupt: a slice of this fat file is not Mach-O");
  identity.is_64_bit = magic == 0xfeedfacf;
  identity.cpu = header.read<std::uint32_t>(4);
  identity.file_type = header.read<std::uint32_t>(12);
  identity.flags = header.read<std::uint32_t>(24);
  return identity;
}

MappedTables::MappedTables(std::string_view slice) : headers_{.identity = read_identity(slice)} {
  file_ = Bytes(slice, order_of(headers_.identity));
  if (kind_of(headers_.identity) == ObjectKind::other) return;
  const auto count = file_.read<std::uint32_t>(16);
  if (count > max_commands) fail("corrupt: it claims ", count, " load commands");
  Bytes commands = file_.slice(headers_.identity.is_64_bit ? 32 : 28, file_.read<std::uint32_t>(20));
  for (std::uint32_t index = 0; index < count; ++index) {
    const auto size = commands.read<std::uint32_t>(4);
    if (size < 8) fail("corrupt: load command ", index, " is too short");
    read_command(commands.slice(0, size));
    commands = commands.from(size);
  }
}

Bytes MappedTables::described(const Bytes& command, std::uint64_t field) const {
  const auto size = command.read<std::uint32_t>(field + 4);
  return size == 0 ? Bytes() : file_.slice(command.read<std::uint32_t>(field), size);
}

void MappedTables::read_command(const Bytes& command) {
  switch (const auto kind = command.read<std::uint32_t>(0)) {
    case lc_segment:
    case lc_segment_64:
      read_segment(command, kind == lc_segment_64);
      break;
    case lc_id_dylib:
    case lc_load_dylib:
    case lc_load_weak_dylib:
    case lc_load_upward_dylib:
    case lc_reexport_dylib:
    case lc_load_dylinker:
    case lc_rpath:
      headers_.paths.push_back({kind, command.string_at(command.read<std::uint32_t>(8)), dylib_use_flags(command)});
      break;
    case lc_dyld_info:
    case lc_dyld_info_only:
      headers_.has_dyld_tables = true;
      regular_binds_ = described(command, 16);
      weak_binds_ = described(command, 24);
      lazy_binds_ = described(command, 32);
      export_trie_ = described(command, 40);
      break;
    case lc_dyld_chained_fixups:
      headers_.has_dyld_tables = true;
      chained_fixups_ = described(command, 8);
      break;
    case lc_dyld_exports_trie:
      export_trie_ = described(command, 8);
      break;
    case lc_function_starts:
      function_starts_ = empty_if_damaged([&] { return described(command, 8); });
      break;
    case lc_symtab:
      symtab_command_ = command;
      break;
    case lc_build_version:
      if (command.read<std::uint32_t>(8) != platform_macos) break;
      headers_.minimum_os = command.read<std::uint32_t>(12);
      headers_.sdk = command.read<std::uint32_t>(16);
      break;
    case lc_version_min_macosx:
      headers_.minimum_os = command.read<std::uint32_t>(8);
      headers_.sdk = command.read<std::uint32_t>(12);
      if (headers_.sdk == 0) headers_.sdk = headers_.minimum_os;  // dyld's reading of this older command.
      break;
    default:
      break;
  }
}

void MappedTables::read_segment(const Bytes& command, bool wide) {
  const std::uint64_t width = wide ? 8 : 4;
  const Bytes fields = command.from(24);
  headers_.segments.push_back({.name = fixed_name(command, 8),
                               .address = word(fields, 0, wide),
                               .offset = word(fields, 2 * width, wide),
                               .file_size = word(fields, 3 * width, wide),
                               .protection = fields.read<std::uint32_t>((4 * width) + 4)});
  const auto count = fields.read<std::uint32_t>((4 * width) + 8);
  if (headers_.segments.size() > max_segments || headers_.sections.size() + count > max_sections) {
    fail("corrupt: it claims too many segments or sections");
  }
  check_segments(headers_, file_.size());
  for (std::uint64_t index = 0; index < count; ++index) {
    const Bytes record = fields.from((4 * width) + 16 + (index * (wide ? 80 : 68)));
    headers_.sections.push_back({.name = fixed_name(record, 0),
                                 .segment = fixed_name(record, 16),
                                 .address = word(record, 32, wide),
                                 .size = word(record, 32 + width, wide),
                                 .offset = record.read<std::uint32_t>(32 + (2 * width)),
                                 .flags = record.read<std::uint32_t>(48 + (2 * width))});
  }
}

std::vector<Export> MappedTables::exports() const {
  NameBudget budget(file_.size());
  return read_export_trie(export_trie_, budget);
}

std::vector<Bind> MappedTables::binds() const {
  NameBudget budget(file_.size());
  if (!chained_fixups_.empty()) return read_chained_imports(chained_fixups_, budget);
  // A word can be bound twice: once to a library, and once by weak lookup.
  const std::uint64_t limit = file_.size() / (headers_.identity.is_64_bit ? 4 : 2);
  std::vector<Bind> found;
  read_bind_opcodes(regular_binds_, BindTable::regular, headers_, limit, found);
  read_bind_opcodes(lazy_binds_, BindTable::lazy, headers_, limit, found);
  read_bind_opcodes(weak_binds_, BindTable::weak, headers_, limit, found);
  for (const Bind& bind : found) budget.spend(bind.name);
  return found;
}

std::vector<SymbolEntry> MappedTables::symbol_entries(bool with_names) const {
  if (symtab_command_.empty()) return {};
  const bool wide = headers_.identity.is_64_bit;
  const std::uint64_t entry_size = wide ? 16 : 12;
  const Bytes records =
      file_.slice(symtab_command_.read<std::uint32_t>(8), symtab_command_.read<std::uint32_t>(12) * entry_size);
  const Bytes names = described(symtab_command_, 16);
  NameBudget budget(file_.size());
  std::vector<SymbolEntry> entries;
  for (std::uint64_t offset = 0; offset < records.size(); offset += entry_size) {
    const Bytes record = records.slice(offset, entry_size);
    const auto type = record.read<std::uint8_t>(4);
    if ((type & n_stab) != 0) continue;
    const auto name = record.read<std::uint32_t>(0);
    entries.push_back({.name = with_names && name != 0 ? budget.spend(names.string_at(name)) : "",
                       .value = word(record, 8, wide),
                       .description = record.read<std::uint16_t>(6),
                       .type = type,
                       .section = record.read<std::uint8_t>(5)});
  }
  return entries;
}

}  // namespace linkclash::binary::macho
