// Reads a Mach-O slice's tables straight from its bytes.
#pragma once

#include "tables.hpp"

namespace linkclash::binary::macho {

/// Throws Error unless the slice starts with a Mach-O header.
Identity read_identity(std::string_view slice);

class MappedTables final : public Tables {
 public:
  /// Reads the load commands, and no more. Throws Error with the cause.
  explicit MappedTables(std::string_view slice);
  /// For a slice that holds no Mach-O file, as those of a fat static library.
  explicit MappedTables(const Identity& identity) : headers_{.identity = identity} {}

  [[nodiscard]] const Headers& headers() const override { return headers_; }
  [[nodiscard]] std::vector<Export> exports() const override;
  [[nodiscard]] std::vector<Bind> binds() const override;
  [[nodiscard]] std::vector<SymbolEntry> symbol_entries(bool with_names) const override;

  [[nodiscard]] const Bytes& chained_fixups() const { return chained_fixups_; }
  [[nodiscard]] const Bytes& function_starts() const { return function_starts_; }

 private:
  void read_command(const Bytes& command);
  void read_segment(const Bytes& command, bool wide);
  /// The part of the file that an offset and a size in a command describe.
  [[nodiscard]] Bytes described(const Bytes& command, std::uint64_t field) const;

  Bytes file_;
  Headers headers_;
  Bytes symtab_command_;
  Bytes regular_binds_;
  Bytes weak_binds_;
  Bytes lazy_binds_;
  Bytes export_trie_;
  Bytes chained_fixups_;
  Bytes function_starts_;
};

}  // namespace linkclash::binary::macho
