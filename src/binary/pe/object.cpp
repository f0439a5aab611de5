// A PE file as later stages see it.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "../lief/readers.hpp"
#include "../symbol_table.hpp"
#include "image.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/lazy.hpp"
#include "tables.hpp"

namespace linkclash::binary::pe {
namespace {

Arch architecture_of(std::uint16_t machine) {
  switch (machine) {
    case 0x8664:
      return Arch::x86_64;
    case 0x14c:
      return Arch::x86;
    case 0xaa64:
      return Arch::aarch64;
    default:
      return Arch::other;
  }
}

/// A forwarder may leave out the extension.
Name source_of(const Export& entry) {
  const std::string name = lower(entry.source_library);
  return Name(name.ends_with(".dll") || name.ends_with(".pyd") || name.ends_with(".exe") ? name : name + ".dll");
}

Header make_header(const Tables& tables, std::string_view name) {
  Header header{.format = Format::pe,
                .kind = tables.is_library ? ObjectKind::shared : ObjectKind::executable,
                .arch = architecture_of(tables.machine),
                .is_64_bit = tables.is_64_bit,
                .soname = Name(lower(name)),
                .two_level = true,
                .linker_version = concat(int{tables.linker_major}, '.', int{tables.linker_minor})};
  if (const std::uint64_t version = tables.file_version; version != 0)
    header.file_version = concat(version >> 48, '.', (version >> 32) & 0xffff, '.', (version >> 16) & 0xffff);
  for (const Library& library : tables.libraries)
    header.needs.push_back({Name(lower(library.name)), library.is_delayed});
  // The loader brings in a forwarder's library when an import goes through it, and only that import fails without it.
  std::unordered_set<Name> sources;
  for (const Export& entry : tables.exports) {
    if (!entry.source_library.empty() && sources.insert(source_of(entry)).second)
      header.needs.push_back({source_of(entry), true, true});
  }
  header.assemblies.assign(tables.assemblies.begin(), tables.assemblies.end());
  return header;
}

class PeObject final : public Object {
 public:
  PeObject(Blob file, std::string_view name)
      : file_(std::move(file)),
        read_(lief::read_pe(file_.data)),
        header_(make_header(read_.tables, name)),
        image_(file_.data, read_.tables) {
    if (header_.needs.size() > INT16_MAX) fail("corrupt: it imports from too many libraries");
  }

  const Header& header() const override { return header_; }
  std::string_view content() const override { return file_.data; }
  std::span<const Symbol> symbols() const override { return facts().table.all(); }
  std::string_view symbol_problem() const override { return facts().problem; }
  Name reexport_name(const Symbol& symbol) const override {
    return Name(read_.tables.exports.at(static_cast<std::size_t>(&symbol - symbols().data())).source_name);
  }
  std::uint8_t own_tls_uses() const override { return 0; }
  std::vector<std::string_view> hidden_definitions() const override { return {}; }
  std::vector<std::string> compilers() const override { return {}; }
  std::vector<std::string> objc_classes() const override { return {}; }
  bool imports(Name name) const override { return facts().table.imports(name); }
  const Image& image() const override { return image_; }

  std::vector<const Symbol*> definitions(Name name) const override {
    if (!name.view().starts_with('#')) return facts().table.definitions(name);
    const auto found = facts().by_number.find(parse_integer(name.view().substr(1)).value_or(-1));
    return found != facts().by_number.end() ? std::vector{&symbols()[found->second]} : std::vector<const Symbol*>();
  }

  std::vector<std::string_view> constant_data() const override {
    std::vector<std::string_view> parts;
    std::uint64_t total = 0;
    for (const Section& section : read_.tables.sections) {
      if ((section.flags & (executable | writable | discardable)) != 0 || section.size == 0) continue;
      parts.push_back(file_.data.substr(section.offset, section.size));
      total += section.size;
    }
    return total <= file_.data.size() ? parts : std::vector{file_.data};
  }

 private:
  struct Symbols {
    SymbolTable table;
    std::unordered_map<std::int64_t, std::size_t> by_number;
    std::string problem;
  };

  Symbols read_symbols() const {
    Symbols found;
    std::vector<Symbol> symbols;
    std::unordered_map<Name, std::int16_t> sources;
    for (std::size_t index = 0; index < header_.needs.size(); ++index) {
      if (header_.needs[index].reexport)
        sources.emplace(header_.needs[index].name, static_cast<std::int16_t>(index + 1));
    }
    for (const Export& entry : read_.tables.exports) {
      const bool is_forwarded = !entry.source_library.empty();
      const bool is_code = is_forwarded || !image_.memory().code_at(entry.address).empty();
      found.by_number.emplace(entry.number, symbols.size());
      symbols.push_back({.name = Name(entry.name.empty() ? concat('#', entry.number) : std::string(entry.name)),
                         .value = entry.address,
                         .ordinal = is_forwarded ? sources.at(source_of(entry)) : std::int16_t{0},
                         .type = is_code ? SymbolType::function : SymbolType::data,
                         .defined = true,
                         .reexported = is_forwarded});
    }
    std::int16_t need = 0;
    for (const Library& library : read_.tables.libraries) {
      ++need;
      for (const Import& entry : library.imports) {
        symbols.push_back({.name = Name(entry.name.empty() ? concat('#', entry.number) : std::string(entry.name)),
                           .ordinal = need,
                           .linkage = library.is_delayed ? Linkage::weak : Linkage::global,
                           .uses = Use::address});
      }
    }
    found.table = SymbolTable(std::move(symbols));
    return found;
  }

  const Symbols& facts() const {
    return facts_.get([this]() -> Symbols {
      try {
        return read_symbols();
      } catch (const Error& error) {
        return {.problem = error.what()};
      }
    });
  }

  Blob file_;
  lief::PeTables read_;
  Header header_;
  PeImage image_;
  Lazy<Symbols> facts_;
};

}  // namespace

Arch architecture(std::string_view file) {
  constexpr std::uint64_t header_offset = 0x3c;
  const Bytes bytes(file);
  const std::uint64_t header = bytes.read<std::uint32_t>(header_offset);
  if (bytes.slice(header, 4).text() != std::string_view("PE\0\0", 4)) fail("corrupt: it has no PE header");
  return architecture_of(bytes.read<std::uint16_t>(header + 4));
}

std::unique_ptr<const Object> read(const Blob& file, std::string_view name) {
  architecture(file.data);  // Checks the signature: LIEF accepts files that a loader refuses.
  return std::make_unique<PeObject>(file, name);
}

}  // namespace linkclash::binary::pe
