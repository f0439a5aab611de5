#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntryLibrary.hpp>
#include <LIEF/ELF/DynamicEntryRpath.hpp>
#include <LIEF/ELF/DynamicEntryRunPath.hpp>
#include <LIEF/ELF/DynamicSharedObject.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/Relocation.hpp>
#include <LIEF/ELF/Section.hpp>
#include <LIEF/ELF/Segment.hpp>
#include <LIEF/ELF/Symbol.hpp>
#include <LIEF/ELF/SymbolVersion.hpp>
#include <LIEF/ELF/SymbolVersionAuxRequirement.hpp>
#include <LIEF/ELF/SymbolVersionDefinition.hpp>
#include <LIEF/ELF/SymbolVersionRequirement.hpp>
#include <LIEF/logging.hpp>

#include "linkclash/base/error.hpp"
#include "linkclash/base/lazy.hpp"
#include "wire.hpp"

namespace linkclash::binary::lief {
namespace {

namespace source = LIEF::ELF;

enum class Wanted : std::uint8_t { dynamic_tables, static_symbols };

std::unique_ptr<const source::Binary> parse(std::string_view file, Wanted wanted) {
  const bool dynamic = wanted == Wanted::dynamic_tables;
  source::ParserConfig config;
  config.parse_relocations = config.parse_dyn_symbols = config.parse_symbol_versions = dynamic;
  config.parse_symtab_symbols = !dynamic;
  config.parse_notes = config.parse_overlay = false;
  LIEF::logging::disable();
  auto binary = source::Parser::parse(
      std::make_unique<LIEF::SpanStream>(reinterpret_cast<const std::uint8_t*>(file.data()), file.size()), config);
  if (binary == nullptr) fail("corrupt: LIEF cannot read it");
  return binary;
}

elf::Identity identity_of(const source::Header& header) {
  return {.is_64_bit = header.identity_class() == source::Header::CLASS::ELF64,
          .big_endian = header.identity_data() == source::Header::ELF_DATA::MSB,
          .type = static_cast<std::uint16_t>(header.file_type()),
          .machine = static_cast<std::uint16_t>(header.machine_type())};
}

std::string_view text_of(const source::DynamicEntry& entry) {
  if (const auto* library = entry.cast<source::DynamicEntryLibrary>()) return library->name();
  if (const auto* soname = entry.cast<source::DynamicSharedObject>()) return soname->name();
  if (const auto* rpath = entry.cast<source::DynamicEntryRpath>()) return rpath->rpath();
  if (const auto* runpath = entry.cast<source::DynamicEntryRunPath>()) return runpath->runpath();
  return {};
}

void add_loader_headers(const source::Binary& binary, elf::Headers& headers) {
  for (const source::Segment& segment : binary.segments()) {
    headers.segments.push_back({static_cast<std::uint32_t>(source::Segment::to_value(segment.type())),
                                static_cast<std::uint32_t>(segment.flags()), segment.file_offset(),
                                segment.virtual_address(), segment.physical_size(), segment.virtual_size(),
                                segment.alignment()});
  }
  headers.interpreter = binary.interpreter();
  for (const source::DynamicEntry& entry : binary.dynamic_entries()) {
    headers.dynamic.push_back({source::DynamicEntry::to_value(entry.tag()), entry.value(), text_of(entry)});
  }
  for (const source::SymbolVersionDefinition& version : binary.symbols_version_definition()) {
    const auto names = version.symbols_aux();
    if (!names.empty()) headers.versions.push_back({version.ndx(), version.flags(), names[0].name()});
  }
  for (const source::SymbolVersionRequirement& library : binary.symbols_version_requirement()) {
    for (const source::SymbolVersionAuxRequirement& version : library.auxiliary_symbols()) {
      headers.versions.push_back({version.other(), version.flags(), version.name(), library.name()});
    }
  }
}

template <typename Symbols>
std::vector<elf::SymbolEntry> entries_of(const Symbols& symbols) {
  std::vector<elf::SymbolEntry> entries;
  for (const source::Symbol& symbol : symbols) {
    entries.push_back({.name = symbol.name(),
                       .value = symbol.value(),
                       .size = symbol.size(),
                       .section = symbol.shndx(),
                       .version = symbol.has_version() ? symbol.symbol_version()->value() : std::uint16_t{0},
                       .binding = source::Symbol::to_value(symbol.binding()),
                       .type = source::Symbol::to_value(symbol.type()),
                       .visibility = static_cast<std::uint8_t>(symbol.other() & 3)});
  }
  return entries;
}

std::string read_dynamic_tables(std::string_view file) {
  const auto binary = parse(file, Wanted::dynamic_tables);
  ElfTables tables{.headers = {.identity = identity_of(binary->header())}};
  tables.headers.identity.os_abi = static_cast<std::uint8_t>(binary->header().identity_os_abi());
  for (const source::Section& section : binary->sections()) {
    // Section::name() gives a copy, which a view would outlive.
    tables.sections.push_back({section.fullname(), source::Section::to_value(section.type()), section.link(),
                               static_cast<std::uint32_t>(section.information()), section.flags(),
                               section.virtual_address(), section.offset(), section.size()});
  }
  tables.headers.debug_only = elf::is_linked_for_cpu(tables.headers.identity) && elf::is_debug_only(tables.sections);
  if (!elf::is_linked_for_cpu(tables.headers.identity) || tables.headers.debug_only) return encoded(std::move(tables));

  add_loader_headers(*binary, tables.headers);
  elf::check_segments(tables.headers, file.size());
  tables.dynamic.symbols = entries_of(binary->dynamic_symbols());
  for (const source::Relocation& relocation : binary->relocations()) {
    const std::uint32_t type = source::Relocation::to_value(relocation.type());
    const bool for_loader = relocation.purpose() != source::Relocation::PURPOSE::OBJECT;
    if (for_loader && elf::use_of(tables.headers.identity.machine, type) != 0) {
      tables.dynamic.relocations.push_back({relocation.address(), type, relocation.info()});
    }
  }
  return encoded(std::move(tables));
}

class Tables final : public elf::Tables {
 public:
  explicit Tables(std::string_view file)
      : file_(file), tables_(Answer<ElfTables>::ask(file.size(), [file] { return read_dynamic_tables(file); })) {}

  const elf::Headers& headers() const override { return tables_.content.headers; }
  std::vector<elf::Section> sections() const override { return tables_.content.sections; }
  elf::DynamicSymbols dynamic_symbols() const override { return tables_.content.dynamic; }

  std::vector<elf::SymbolEntry> static_symbols() const override {
    const auto read = [this] {
      const auto binary = parse(file_, Wanted::static_symbols);
      return encoded(entries_of(binary->symtab_symbols()));
    };
    return static_symbols_.get([&] { return Entries::ask(file_.size(), read); }).content;
  }

 private:
  using Entries = Answer<std::vector<elf::SymbolEntry>>;

  std::string_view file_;
  Answer<ElfTables> tables_;
  Lazy<Entries> static_symbols_;
};

}  // namespace

std::unique_ptr<const elf::Tables> read_elf(std::string_view file) { return std::make_unique<Tables>(file); }

}  // namespace linkclash::binary::lief
