#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/MachO/Binary.hpp>
#include <LIEF/MachO/BuildVersion.hpp>
#include <LIEF/MachO/ChainedBindingInfo.hpp>
#include <LIEF/MachO/DyldBindingInfo.hpp>
#include <LIEF/MachO/DyldChainedFixups.hpp>
#include <LIEF/MachO/DyldExportsTrie.hpp>
#include <LIEF/MachO/DyldInfo.hpp>
#include <LIEF/MachO/DylibCommand.hpp>
#include <LIEF/MachO/DylinkerCommand.hpp>
#include <LIEF/MachO/ExportInfo.hpp>
#include <LIEF/MachO/FatBinary.hpp>
#include <LIEF/MachO/Parser.hpp>
#include <LIEF/MachO/RPathCommand.hpp>
#include <LIEF/MachO/Section.hpp>
#include <LIEF/MachO/SegmentCommand.hpp>
#include <LIEF/MachO/Symbol.hpp>
#include <LIEF/MachO/VersionMin.hpp>
#include <LIEF/logging.hpp>

#include "linkclash/base/error.hpp"
#include "wire.hpp"

namespace linkclash::binary::lief {
namespace {

namespace source = LIEF::MachO;

std::unique_ptr<const source::Binary> parse(std::string_view slice) {
  source::ParserConfig config;
  config.parse_dyld_rebases = config.parse_overlay = false;
  LIEF::logging::disable();
  const auto slices = source::Parser::parse(
      std::make_unique<LIEF::SpanStream>(reinterpret_cast<const std::uint8_t*>(slice.data()), slice.size()), config);
  if (slices == nullptr || slices->empty()) fail("corrupt: LIEF cannot read it");
  return slices->take(0);
}

std::uint32_t packed(const std::array<std::uint32_t, 3>& version) {
  return version[0] << 16 | version[1] << 8 | version[2];
}

void add_segment(const source::SegmentCommand& segment, macho::Headers& headers) {
  headers.segments.push_back({segment.name(), segment.virtual_address(), segment.file_offset(), segment.file_size(),
                              segment.init_protection()});
  for (const source::Section& section : segment.sections()) {
    // Section::name() gives a copy, which a view would outlive.
    const std::string_view name = section.fullname();
    headers.sections.push_back({name.substr(0, name.find('\0')), section.segment_name(), section.address(),
                                section.size(), static_cast<std::uint32_t>(section.offset()), section.raw_flags()});
  }
}

void add_command(const source::LoadCommand& command, macho::Headers& headers) {
  const auto kind = static_cast<std::uint32_t>(command.command());
  if (const auto* segment = command.cast<source::SegmentCommand>()) {
    add_segment(*segment, headers);
  } else if (const auto* dylib = command.cast<source::DylibCommand>()) {
    const Bytes raw({reinterpret_cast<const char*>(command.data().data()), command.data().size()});
    headers.paths.push_back({kind, dylib->name(), macho::dylib_use_flags(raw)});
  } else if (const auto* rpath = command.cast<source::RPathCommand>()) {
    headers.paths.push_back({kind, rpath->path()});
  } else if (const auto* dylinker = command.cast<source::DylinkerCommand>();
             kind == macho::lc_load_dylinker && dylinker != nullptr) {
    headers.paths.push_back({kind, dylinker->name()});
  } else if (const auto* build = command.cast<source::BuildVersion>()) {
    if (build->platform() != source::BuildVersion::PLATFORMS::MACOS) return;
    headers.minimum_os = packed(build->minos());
    headers.sdk = packed(build->sdk());
  } else if (const auto* least = command.cast<source::VersionMin>();
             kind == macho::lc_version_min_macosx && least != nullptr) {
    headers.minimum_os = packed(least->version());
    headers.sdk = packed(least->sdk()) != 0 ? packed(least->sdk()) : headers.minimum_os;
  }
}

template <typename Exports>
void add_exports(const Exports& exports, MachTables& tables) {
  for (const source::ExportInfo& each : exports) {
    if (!each.has_symbol()) continue;
    const bool reexport = (each.flags() & macho::export_reexport) != 0;
    tables.exports.push_back({each.symbol()->name(), each.flags(), reexport ? each.other() : each.address()});
    if (each.alias() != nullptr) tables.exports.back().source_name = each.alias()->name();
  }
}

void add_bind(const source::BindingInfo& binding, MachTables& tables) {
  if (!binding.has_symbol()) return;
  macho::Bind bind{binding.symbol()->name(), binding.address(), binding.library_ordinal(), binding.is_weak_import()};
  if (const auto* opcodes = binding.cast<source::DyldBindingInfo>()) {
    bind.lazy = opcodes->binding_class() == source::DyldBindingInfo::CLASS::LAZY;
    if (opcodes->binding_class() == source::DyldBindingInfo::CLASS::WEAK) bind.ordinal = Ordinal::weak_lookup;
  }
  tables.binds.push_back(bind);
}

void add_symbols(const source::Binary& binary, MachTables& tables) {
  if (const source::DyldInfo* info = binary.dyld_info()) {
    add_exports(info->exports(), tables);
    for (const source::BindingInfo& binding : info->bindings()) add_bind(binding, tables);
  }
  if (const source::DyldExportsTrie* trie = binary.dyld_exports_trie()) add_exports(trie->exports(), tables);
  if (const source::DyldChainedFixups* fixups = binary.dyld_chained_fixups()) {
    for (const source::BindingInfo& binding : fixups->bindings()) add_bind(binding, tables);
  }
  for (const source::Symbol& symbol : binary.symbols()) {
    if (symbol.origin() != source::Symbol::ORIGIN::SYMTAB || (symbol.raw_type() & macho::n_stab) != 0) continue;
    tables.symbols.push_back(
        {symbol.name(), symbol.value(), symbol.description(), symbol.raw_type(), symbol.numberof_sections()});
  }
}

std::string read_tables(std::string_view slice) {
  const auto binary = parse(slice);
  const source::Header& header = binary->header();
  MachTables tables;
  tables.headers.identity = {.is_64_bit = header.is_64bit(),
                             .big_endian = slice.starts_with('\xfe'),
                             .cpu = static_cast<std::uint32_t>(header.cpu_type()),
                             .file_type = static_cast<std::uint32_t>(header.file_type()),
                             .flags = header.flags()};
  if (macho::kind_of(tables.headers.identity) != ObjectKind::other) {
    for (const source::LoadCommand& command : binary->commands()) add_command(command, tables.headers);
    macho::check_segments(tables.headers, slice.size());
    tables.headers.has_dyld_tables = binary->has_dyld_info() || binary->has_dyld_chained_fixups();
    add_symbols(*binary, tables);
  }
  return encoded(std::move(tables));
}

class Tables final : public macho::Tables {
 public:
  explicit Tables(std::string_view slice)
      : tables_(Answer<MachTables>::ask(slice.size(), [slice] { return read_tables(slice); })) {}

  [[nodiscard]] const macho::Headers& headers() const override { return tables_.content.headers; }
  [[nodiscard]] std::vector<macho::Export> exports() const override { return tables_.content.exports; }
  [[nodiscard]] std::vector<macho::Bind> binds() const override { return tables_.content.binds; }
  [[nodiscard]] std::vector<macho::SymbolEntry> symbol_entries(bool /*with_names*/) const override {
    return tables_.content.symbols;
  }

 private:
  Answer<MachTables> tables_;
};

}  // namespace

std::unique_ptr<const macho::Tables> read_macho(std::string_view slice) { return std::make_unique<Tables>(slice); }

}  // namespace linkclash::binary::lief
