#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/PE/Binary.hpp>
#include <LIEF/PE/DelayImport.hpp>
#include <LIEF/PE/Export.hpp>
#include <LIEF/PE/Import.hpp>
#include <LIEF/PE/Parser.hpp>
#include <LIEF/PE/ResourcesManager.hpp>
#include <LIEF/PE/Section.hpp>
#include <LIEF/PE/TLS.hpp>
#include <LIEF/logging.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include <deque>
#include <sstream>

#include "linkclash/base/error.hpp"
#include "linkclash/base/text.hpp"
#include "wire.hpp"

namespace linkclash::binary::lief {
namespace {

namespace source = LIEF::PE;

template <typename Imports>
void add_libraries(const Imports& all, bool are_delayed, pe::Tables& tables) {
  for (const auto& library : all) {
    tables.libraries.push_back({library.name(), are_delayed});
    for (const auto& entry : library.entries()) {
      pe::Import& made = tables.libraries.back().imports.emplace_back(
          entry.is_ordinal() ? pe::Import{{}, entry.ordinal()} : pe::Import{entry.name()});
      if constexpr (requires { entry.iat_address(); }) made.slot = static_cast<std::uint32_t>(entry.iat_address());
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

/// The names of the assemblies that the embedded manifest depends on. Its elements may have any prefix.
std::vector<std::string> assemblies(const source::Binary& binary) {
  using Element = boost::property_tree::ptree;
  const auto resources = binary.resources_manager();
  std::istringstream text(resources ? resources->manifest() : "");
  Element document;
  try {
    boost::property_tree::read_xml(text, document);
  } catch (const boost::property_tree::xml_parser_error&) {
    return {};  // Such as one in UTF-16. The usual search is then taken to apply.
  }
  std::vector<const Element*> elements = {&document};
  for (const std::string_view wanted : {"assembly", "dependency", "dependentAssembly", "assemblyIdentity"}) {
    for (const Element* parent : std::exchange(elements, {})) {
      for (const auto& [tag, child] : *parent) {
        if (split(tag, ':').back() == wanted) elements.push_back(&child);
      }
    }
  }
  std::vector<std::string> names;
  for (const Element* identity : elements) names.push_back(identity->get("<xmlattr>.name", ""));
  return names;
}

std::vector<std::uint64_t> initialisers(const source::Binary& binary) {
  std::vector<std::uint64_t> functions;
  if (const source::TLS* tls = binary.tls()) {
    for (const std::uint64_t callback : tls->callbacks()) functions.push_back(callback - binary.imagebase());
  }
  if (const std::uint32_t entry = binary.optional_header().addressof_entrypoint(); entry != 0)
    functions.push_back(entry);
  return functions;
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
                    .file_version = file_version(*binary),
                    .base = binary->imagebase(),
                    .initialisers = initialisers(*binary)};
  if (const source::DataDirectory* unwind = binary->exceptions_dir()) {
    tables.unwind_table = unwind->RVA();
    tables.unwind_size = unwind->size();
  }
  std::deque<std::string> texts;  // What the tables point to, where LIEF returns a copy.
  for (std::string& name : assemblies(*binary)) tables.assemblies.emplace_back(texts.emplace_back(std::move(name)));
  for (const source::Section& section : binary->sections()) {
    tables.sections.push_back({static_cast<std::uint32_t>(section.virtual_address()), section.pointerto_raw_data(),
                               section.sizeof_raw_data(), section.characteristics()});
  }
  add_libraries(binary->imports(), false, tables);
  add_libraries(binary->delay_imports(), true, tables);
  if (const source::Export* exports = binary->get_export()) {
    for (const source::ExportEntry& entry : exports->entries()) {
      pe::Export& made = tables.exports.emplace_back(pe::Export{entry.name(), entry.ordinal(), entry.address()});
      if (!entry.is_forwarded()) continue;
      // The loader splits at the last dot, and LIEF at the first.
      const std::string_view target = texts.emplace_back(entry.forward_information().key());
      made.source_library = target.substr(0, target.rfind('.'));
      made.source_name = target.substr(target.rfind('.') + 1);
    }
  }
  return encoded(std::move(tables));
}

}  // namespace

PeTables read_pe(std::string_view file) {
  auto [message, tables] = Answer<pe::Tables>::ask(file.size(), [file] { return read_tables(file); });
  return {std::move(message), std::move(tables)};
}

}  // namespace linkclash::binary::lief
