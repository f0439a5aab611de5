#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/PE/Binary.hpp>
#include <LIEF/PE/DelayImport.hpp>
#include <LIEF/PE/Export.hpp>
#include <LIEF/PE/Import.hpp>
#include <LIEF/PE/Parser.hpp>
#include <LIEF/PE/ResourcesManager.hpp>
#include <LIEF/PE/Section.hpp>
#include <LIEF/logging.hpp>

#include "linkclash/base/error.hpp"
#include "wire.hpp"

namespace linkclash::binary::lief {
namespace {

namespace source = LIEF::PE;

template <typename Imports>
void add_libraries(const Imports& all, bool are_delayed, pe::Tables& tables) {
  for (const auto& library : all) {
    tables.libraries.push_back({library.name(), are_delayed});
    for (const auto& entry : library.entries()) {
      tables.libraries.back().imports.push_back(entry.is_ordinal() ? pe::Import{{}, entry.ordinal()}
                                                                   : pe::Import{entry.name()});
    }
  }
}

std::uint64_t file_version(const source::Binary& binary) {
  const auto resources = binary.resources_manager();
  if (!resources) return 0;
  const std::vector<source::ResourceVersion> versions = resources->version();
  if (versions.empty()) return 0;
  return (std::uint64_t{versions.front().file_info().file_version_ms} << 32) |
         versions.front().file_info().file_version_ls;
}

std::string read_tables(std::string_view file) {
  source::ParserConfig config;
  config.parse_signature = config.parse_reloc = false;
  LIEF::logging::disable();
  const std::unique_ptr<const source::Binary> binary = source::Parser::parse(
      std::make_unique<LIEF::SpanStream>(reinterpret_cast<const std::uint8_t*>(file.data()), file.size()), config);
  if (binary == nullptr) fail("corrupt: LIEF cannot read it");
  pe::Tables tables{.machine = static_cast<std::uint16_t>(binary->header().machine()),
                    .is_64_bit = binary->type() == source::PE_TYPE::PE32_PLUS,
                    .is_library = binary->header().has_characteristic(source::Header::CHARACTERISTICS::DLL),
                    .linker_major = binary->optional_header().major_linker_version(),
                    .linker_minor = binary->optional_header().minor_linker_version(),
                    .file_version = file_version(*binary)};
  for (const source::Section& section : binary->sections()) {
    tables.sections.push_back({static_cast<std::uint32_t>(section.virtual_address()), section.pointerto_raw_data(),
                               section.sizeof_raw_data(), section.characteristics()});
  }
  add_libraries(binary->imports(), false, tables);
  add_libraries(binary->delay_imports(), true, tables);
  if (const source::Export* exports = binary->get_export()) {
    for (const source::ExportEntry& entry : exports->entries())
      tables.exports.push_back({entry.name(), entry.ordinal(), entry.address(), entry.is_forwarded()});
  }
  return encoded(std::move(tables));
}

}  // namespace

PeTables read_pe(std::string_view file) {
  auto [message, tables] = Answer<pe::Tables>::ask(file.size(), [file] { return read_tables(file); });
  return {std::move(message), std::move(tables)};
}

}  // namespace linkclash::binary::lief
