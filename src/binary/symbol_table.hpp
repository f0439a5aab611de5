// The symbols of one file, found by name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/error.hpp"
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

  // Both hold positions in `symbols_`, counted from 1.
  std::vector<Symbol> symbols_;
  std::vector<std::uint32_t> buckets_ = {0};  ///< Open-addressed: the first symbol of each name.
  std::vector<std::uint32_t> next_;           ///< The next symbol of the same name.
};

/// Names may overlap in a file, so a small crafted one could spell out gigabytes of them. This refuses to go on.
class NameBudget {
 public:
  explicit NameBudget(std::size_t file_size) : left_((std::uint64_t{file_size} + (1U << 20)) * 8) {}

  std::string_view spend(std::string_view name) {
    if (name.size() > left_) fail("corrupt: its names are many times longer than the file");
    left_ -= name.size();
    return name;
  }

 private:
  std::uint64_t left_;
};

/// For the tables that a loader never reads: damage to one makes it empty.
template <typename Read>
auto empty_if_damaged(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace linkclash::binary
