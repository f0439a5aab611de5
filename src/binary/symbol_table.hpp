// The symbols of one file, found by name.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "damage.hpp"
#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

class SymbolTable {
 public:
  SymbolTable() = default;
  explicit SymbolTable(std::vector<Symbol> symbols);

  [[nodiscard]] std::span<const Symbol> all() const { return symbols_; }
  /// In the file's order.
  [[nodiscard]] std::vector<const Symbol*> definitions(Name name) const;
  [[nodiscard]] bool imports(Name name) const;

 private:
  /// Where the name is in `buckets_`, or else the free place for it.
  [[nodiscard]] std::size_t bucket_of(Name name) const;

  std::vector<Symbol> symbols_;
  // These two hold positions in `symbols_`, counted from 1.
  std::vector<std::uint32_t> buckets_ = {0};  ///< Open-addressed: the first symbol of each name.
  std::vector<std::uint32_t> next_;           ///< The next symbol of the same name.
};

}  // namespace linkclash::binary
