// Reads an ELF file's tables straight from its bytes.
#pragma once

#include "../damage.hpp"
#include "../image.hpp"
#include "tables.hpp"

namespace linkclash::binary::elf {

/// Throws Error unless the file starts with an ELF header.
Identity read_identity(std::string_view file);

/// Finds what the loader needs as the loader does, by address through the program headers. Section headers serve only
/// for what the loader ignores: real libraries load well with corrupt ones.
class MappedTables final : public Tables {
 public:
  /// Reads the headers and the dynamic section, and no more. Throws Error with the cause.
  explicit MappedTables(std::string_view file);

  [[nodiscard]] const Headers& headers() const override { return headers_; }
  [[nodiscard]] std::vector<Section> sections() const override;
  [[nodiscard]] DynamicSymbols dynamic_symbols() const override;
  [[nodiscard]] std::vector<SymbolEntry> static_symbols() const override;
  [[nodiscard]] bool may_define(std::string_view name) const override;

  [[nodiscard]] const AddressSpace& memory() const { return memory_; }
  [[nodiscard]] std::vector<Relocation> relocations() const;
  [[nodiscard]] SymbolEntry dynamic_symbol(std::uint64_t index) const;

 private:
  /// A field that is 4 bytes wide in a 32-bit file and 8 in a 64-bit one, with its offset in each.
  [[nodiscard]] std::uint64_t word(const Bytes& record, std::uint64_t offset_32, std::uint64_t offset_64) const;
  [[nodiscard]] std::uint64_t pick(std::uint64_t if_32, std::uint64_t if_64) const {
    return headers_.identity.is_64_bit ? if_64 : if_32;
  }
  /// From the address in a dynamic entry to the end of its segment. Empty when the tag is absent.
  [[nodiscard]] Bytes table(std::uint64_t tag, std::string_view what) const;

  void read_segments();
  void read_loaded_part();
  void read_dynamic_section(const Segment& segment);
  void read_defined_versions(NameBudget& budget);
  void read_needed_versions(NameBudget& budget);
  void add_version(const Version& version);
  void add_relocations(std::uint64_t tag, std::uint64_t size, bool with_addends, std::uint64_t relative_count,
                       std::vector<Relocation>& relocations) const;
  [[nodiscard]] std::uint64_t hashed_symbol_count() const;
  [[nodiscard]] SymbolEntry symbol(const Bytes& table, std::uint64_t index, const Bytes& names) const;
  [[nodiscard]] Section section(const Bytes& record) const;

  Bytes file_;
  Headers headers_;
  AddressSpace memory_;
  Bytes names_;
  Bytes symbols_;
  Bytes gnu_hash_;
};

}  // namespace linkclash::binary::elf
