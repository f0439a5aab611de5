// Up to 64 bits, each of which is known or not.
#pragma once

#include <cstdint>

namespace linkclash::rehearsal {

/// Numbers the symbol from whose address a pointer was computed.
using Origin = std::uint16_t;
constexpr Origin no_origin = 0;
/// Computed from two addresses, so that it could point anywhere.
constexpr Origin mixed_origin = UINT16_MAX;

constexpr std::uint64_t mask_of(unsigned size) { return size >= 8 ? UINT64_MAX : (std::uint64_t{1} << (size * 8)) - 1; }

struct Value {
  std::uint64_t bits = 0;  ///< Zero where unknown.
  std::uint64_t unknown = 0;
  std::uint64_t unwritten = 0;  ///< Those of the unknown bits that nothing ever set.
  Origin origin = no_origin;
  /// Computed from a variable's content. A status code is not: it comes from constants and comparisons alone.
  bool is_quantity = false;

  static constexpr Value anything() { return {.unknown = UINT64_MAX}; }
  static constexpr Value garbage() { return {.unknown = UINT64_MAX, .unwritten = UINT64_MAX}; }

  [[nodiscard]] bool is_known() const { return unknown == 0; }
  /// Unknown only because the program never set it, so the real process would read garbage too.
  [[nodiscard]] bool is_garbage() const { return unknown != 0 && unknown == unwritten; }

  /// Applies one rearrangement of bits to all three masks.
  template <typename Change>
  [[nodiscard]] Value with(const Change& change) const {
    return {change(bits), change(unknown), change(unwritten), no_origin, is_quantity};
  }
  [[nodiscard]] Value cut(unsigned size) const {
    return size >= 8 ? *this : with([size](std::uint64_t word) { return word & mask_of(size); });
  }
  [[nodiscard]] Value sign_extended(unsigned size) const {
    if (size >= 8 || size == 0) return *this;
    return with([spare = 64 - (size * 8)](std::uint64_t word) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(word << spare) >> spare);
    });
  }
};

}  // namespace linkclash::rehearsal
