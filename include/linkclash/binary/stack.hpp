// Internal. What glibc makes of PT_GNU_STACK.
#pragma once

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// On x86, a file that does not say is taken to be from before the stack was protected.
inline bool wants_executable_stack(const Header& header) {
  const bool by_default = header.format == Format::elf && (header.arch == Arch::x86_64 || header.arch == Arch::x86);
  return header.executable_stack.value_or(by_default);
}

}  // namespace linkclash::binary
