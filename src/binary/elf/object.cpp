// An ELF file's symbols and sections, as later stages see them.
#include <algorithm>
#include <atomic>
#include <set>

#include "../image.hpp"
#include "../symbol_table.hpp"
#include "linkclash/base/lazy.hpp"
#include "linkclash/base/name_batch.hpp"
#include "tables.hpp"

namespace linkclash::binary::elf {
namespace {

constexpr std::uint8_t tls_uses = Use::dynamic_tls | Use::initial_exec_tls | Use::tls_descriptor;

bool is_relro(const Section& section) { return section.name.starts_with(".data.rel.ro"); }

SymbolType type_of(const SymbolEntry& entry) {
  if (entry.type == stt_func || entry.type == stt_gnu_ifunc) return SymbolType::function;
  if (entry.type == stt_object || entry.type == stt_common) return SymbolType::data;
  return entry.type == stt_tls ? SymbolType::tls : SymbolType::unknown;
}

/// The name of each entry; empty for those that no other file can see.
std::vector<Name> visible_names(const std::vector<SymbolEntry>& entries) {
  std::vector<std::string_view> texts;
  texts.reserve(entries.size());
  for (const SymbolEntry& entry : entries) texts.push_back(entry.stays_within_file() ? "" : entry.name);
  return intern_all(texts);
}

Symbol make_symbol(const SymbolEntry& entry, Name name) {
  Symbol symbol{.name = name, .value = entry.value, .type = type_of(entry)};
  symbol.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(entry.size, UINT32_MAX));
  if (entry.binding == stb_weak || entry.section == shn_common) symbol.linkage = Linkage::weak;
  if (entry.binding == stb_gnu_unique) symbol.linkage = Linkage::unique;
  symbol.defined = entry.section != shn_undef;
  symbol.absolute = entry.section == shn_abs;
  symbol.is_protected = entry.visibility == stv_protected;
  symbol.is_hidden = entry.is_hidden();
  return symbol;
}

/// The version that each index of DT_VERSYM stands for.
class VersionTable {
 public:
  VersionTable(const Headers& headers, const std::vector<Need>& needs) {
    for (const Version& version : headers.versions) {
      if (version.needed_from.empty() && (version.flags & ver_flg_base) != 0) continue;
      const std::size_t index = version.index & versym_index;
      if (index >= entries_.size()) entries_.resize(index + 1);
      const auto need = std::find_if(needs.begin(), needs.end(),
                                     [&](const Need& each) { return each.name.view() == version.needed_from; });
      entries_[index] = {Name(version.name),
                         static_cast<std::int16_t>(need == needs.end() ? 0 : need - needs.begin() + 1)};
    }
  }

  void apply(std::uint16_t versym, Symbol& symbol) const {
    symbol.version_index = versym & versym_index;
    symbol.hidden_version = (versym & versym_hidden) != 0;
    if (symbol.version_index >= entries_.size()) return;
    symbol.version = entries_[symbol.version_index].name;
    symbol.ordinal = entries_[symbol.version_index].need;
  }

 private:
  struct Entry {
    Name name;
    std::int16_t need = 0;
  };
  std::vector<Entry> entries_;
};

/// The addresses that stay writable once relocation is over.
class WritableMemory {
 public:
  WritableMemory(const Headers& headers, const std::vector<Section>& sections) {
    for (const Segment& segment : headers.segments) {
      if (segment.type == pt_load && (segment.flags & pf_w) != 0) writable_.push_back(segment);
      if (segment.type == pt_gnu_relro) constant_.push_back(segment);
    }
    // A file linked without RELRO leaves its vtables writable, but they are constants all the same.
    const auto relro = std::find_if(sections.begin(), sections.end(),
                                    [](const Section& section) { return section.name == ".data.rel.ro"; });
    if (relro != sections.end()) constant_.push_back({.address = relro->address, .memory_size = relro->size});
  }

  [[nodiscard]] bool holds(std::uint64_t address) const {
    const auto has_address = [address](const Segment& segment) { return segment.holds(address); };
    return std::any_of(writable_.begin(), writable_.end(), has_address) &&
           std::none_of(constant_.begin(), constant_.end(), has_address);
  }

 private:
  std::vector<Segment> writable_;
  std::vector<Segment> constant_;
};

class ElfObject final : public Object {
 public:
  ElfObject(Blob file, std::unique_ptr<const Tables> tables)
      : file_(std::move(file)), tables_(std::move(tables)), header_(make_header(tables_->headers())) {
    // The static linker needs the section headers, so an object file with damaged ones is refused here.
    if (header_.kind == ObjectKind::relocatable) static_cast<void>(tables_->sections());
  }

  const Header& header() const override { return header_; }
  std::string_view content() const override { return file_.data; }
  std::span<const Symbol> symbols() const override { return facts().table.all(); }
  std::string_view symbol_problem() const override { return facts().problem; }
  std::uint8_t own_tls_uses() const override { return facts().own_tls_uses; }
  bool imports(Name name) const override { return facts().table.imports(name); }
  Name reexport_name(const Symbol& symbol) const override { return symbol.name; }
  std::vector<std::string> objc_classes() const override { return {}; }

  std::vector<const Symbol*> definitions(Name name) const override {
    // Both tables must know the name, so the answer is the same whichever is cheaper to ask first.
    if (has_facts_ && facts().table.definitions(name).empty()) return {};
    return tables_->may_define(name) ? facts().table.definitions(name) : std::vector<const Symbol*>();
  }

  std::vector<std::string_view> hidden_definitions() const override {
    std::vector<std::string_view> names;
    for (const SymbolEntry& entry : empty_if_damaged([this] { return tables_->static_symbols(); })) {
      if (entry.section == shn_undef || entry.name.empty() || type_of(entry) == SymbolType::unknown) continue;
      if (header_.kind == ObjectKind::relocatable ? entry.binding == stb_local : !is_exported(entry)) {
        names.push_back(entry.name);
      }
    }
    return names;
  }

  std::vector<std::string_view> constant_data() const override {
    std::vector<std::string_view> parts;
    bool sections_are_sound = false;
    for (const Section& section : sections()) {
      if (section.type != sht_progbits) continue;
      const bool is_constant = section.name.starts_with(".rodata") || section.name.starts_with(".lrodata") ||
                               section.name == "protodesc_cold";  // Where protobuf keeps its descriptors.
      if (!is_constant && section.name != ".text") continue;
      if (!agrees_with_segments(section)) return read_only_segments();
      sections_are_sound = true;
      if (is_constant) parts.push_back(file_.data.substr(section.offset, section.size));
    }
    return sections_are_sound && fits_file(parts) ? parts : read_only_segments();
  }

  std::vector<std::string> compilers() const override {
    std::vector<std::string> entries;
    for (const Section& section : sections()) {
      if (section.name != ".comment" || !Bytes(file_.data).holds(section.offset, section.size)) continue;
      std::set<std::string_view> seen = {""};
      for (const std::string_view entry : split(file_.data.substr(section.offset, section.size), '\0')) {
        if (seen.insert(entry).second) entries.emplace_back(entry);
      }
      break;
    }
    return entries;
  }

  const Image& image() const override {
    return *image_.get([this] { return make_image(file_.data); });
  }

 private:
  struct Facts {
    SymbolTable table;
    std::uint8_t own_tls_uses = 0;
    std::string problem;
  };

  const Facts& facts() const {
    return facts_.get([this]() -> Facts {
      has_facts_ = true;
      try {
        return header_.kind == ObjectKind::relocatable ? read_global_symbols() : read_dynamic_symbols();
      } catch (const Error& error) {
        return {.problem = error.what()};
      }
    });
  }

  std::vector<Section> sections() const {
    return empty_if_damaged([this] { return tables_->sections(); });
  }

  Facts read_dynamic_symbols() const {
    const Headers& headers = tables_->headers();
    const auto [entries, relocations] = tables_->dynamic_symbols();
    Facts facts;
    std::vector<std::uint8_t> uses(entries.size());
    for (const Relocation& relocation : relocations) {
      const std::uint8_t use = use_of(headers.identity.machine, relocation.type);
      if (relocation.symbol >= entries.size() || entries[relocation.symbol].stays_within_file()) {
        facts.own_tls_uses |= use & tls_uses;
      } else {
        uses[relocation.symbol] |= use;
      }
    }

    const VersionTable versions(headers, header_.needs);
    const WritableMemory writable(headers,
                                  headers.segment(pt_gnu_relro) == nullptr ? sections() : std::vector<Section>());
    const std::vector<Name> names = visible_names(entries);
    std::vector<Symbol> found;
    found.reserve(entries.size());
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const SymbolEntry& entry = entries[index];
      if (names[index].empty()) continue;
      Symbol& symbol = found.emplace_back(make_symbol(entry, names[index]));
      symbol.uses = uses[index];
      const bool is_storage = symbol.type != SymbolType::tls && symbol.type != SymbolType::function;
      symbol.writable = symbol.defined && !symbol.absolute && is_storage && writable.holds(entry.value);
      versions.apply(entry.version, symbol);
    }
    facts.table = SymbolTable(std::move(found));
    return facts;
  }

  Facts read_global_symbols() const {
    const std::vector<Section> all = tables_->sections();
    std::vector<Symbol> found;
    for (const SymbolEntry& entry : tables_->static_symbols()) {
      if (entry.binding == stb_local || entry.name.empty()) continue;
      const Section* section = entry.section < all.size() && entry.type != stt_tls ? &all[entry.section] : nullptr;
      found.emplace_back(make_symbol(entry, Name(entry.name))).writable =
          entry.section == shn_common ||
          (section != nullptr && (section->flags & shf_write) != 0 && !is_relro(*section));
    }
    return {.table = SymbolTable(std::move(found))};
  }

  /// A library exports all its global symbols, but a program only those that something asked for.
  bool is_exported(const SymbolEntry& entry) const {
    if (entry.stays_within_file()) return false;
    return header_.kind == ObjectKind::shared || defines(Name(entry.name.substr(0, entry.name.find('@'))));
  }

  bool agrees_with_segments(const Section& section) const {
    if (!Bytes(file_.data).holds(section.offset, section.size)) return false;
    if (header_.kind == ObjectKind::relocatable || section.size == 0) return true;
    const std::vector<Segment>& segments = tables_->headers().segments;
    return std::any_of(segments.begin(), segments.end(), [&](const Segment& segment) {
      return segment.type == pt_load && segment.holds(section.address) &&
             section.address - segment.address == section.offset - segment.offset;
    });
  }

  /// False when parts overlap so much that searching them would take longer than searching the file.
  bool fits_file(const std::vector<std::string_view>& parts) const {
    std::uint64_t total = 0;
    for (const std::string_view part : parts) total += part.size();
    return total <= file_.data.size();
  }

  std::vector<std::string_view> read_only_segments() const {
    std::vector<std::string_view> parts;
    for (const Segment& segment : tables_->headers().segments) {
      if (segment.type != pt_load || (segment.flags & pf_w) != 0 || segment.file_size == 0) continue;
      parts.push_back(file_.data.substr(segment.offset, segment.file_size));
    }
    return fits_file(parts) ? parts : std::vector{file_.data};
  }

  Blob file_;
  std::unique_ptr<const Tables> tables_;
  Header header_;
  Lazy<Facts> facts_;
  mutable std::atomic<bool> has_facts_ = false;
  Lazy<std::unique_ptr<const Image>> image_;
};

}  // namespace

std::unique_ptr<const Object> make_object(Blob file, std::unique_ptr<const Tables> tables) {
  return std::make_unique<ElfObject>(std::move(file), std::move(tables));
}

}  // namespace linkclash::binary::elf
