// The variable-length numbers of DWARF and of dyld: seven bits a byte, lowest first. A set top bit means more follow.
#pragma once

#include <cstdint>
#include <string_view>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::binary {

/// Reads an unsigned number and moves `offset` past it, which also serves to skip a signed one. `tables` says where
/// it is, for the Error.
inline std::uint64_t read_leb128(const Bytes& bytes, std::uint64_t& offset, std::string_view tables) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto part = bytes.read<std::uint8_t>(offset++);
    value |= std::uint64_t{part & 0x7fU} << shift;
    if ((part & 0x80) == 0) return value;
  }
  fail("corrupt: a number in its ", tables, " has no end");
}

}  // namespace linkclash::binary
