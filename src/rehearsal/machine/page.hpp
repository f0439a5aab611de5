// Memory comes into being a small page at a time, when it is first touched.
#pragma once

#include <array>
#include <memory>

#include "linker.hpp"
#include "value.hpp"

namespace linkclash::rehearsal {

struct Page {
  static constexpr std::uint64_t size = 256;

  std::array<std::uint8_t, size> bits{};
  std::array<std::uint8_t, size> unknown{};
  std::array<std::uint8_t, size> unwritten{};
  std::array<bool, size> is_quantity{};
  std::array<Origin, size / 8> origins{};
  /// The file whose variables these are, or null.
  const Binary* owner = nullptr;
  bool is_read_only = false;

  /// Bytes must not run past the page's end.
  [[nodiscard]] Value get(std::uint64_t offset, unsigned count) const;
  void set(std::uint64_t offset, unsigned count, const Value& value);
  /// Each byte becomes the lowest of `value`.
  void fill(std::uint64_t offset, std::uint64_t count, const Value& value);
};

/// A page of a file as the loader leaves it, or null if nothing is mapped there. The variables of a forgotten file are
/// unknown.
std::shared_ptr<Page> load_page(Linker& linker, Binary& binary, std::uint64_t address, bool is_forgotten);

}  // namespace linkclash::rehearsal
