// Where things lie in the imagined address space. Everything is far from everything else, so a stray pointer hits
// nothing.
#pragma once

#include <cstdint>

#include "linkclash/binary/load_image.hpp"

namespace linkclash::rehearsal::addresses {

using binary::Extent;

/// Each heap block has a window, and starts a little way in.
constexpr Extent heap{0x1000'0000'0000, 0x1000'0000'0000};
constexpr std::uint64_t block_window = 1 << 26, block_margin = 1 << 12;

/// Each file has a window, with its thread-local variables beside `thread_pointer`. The first window is for the thread
/// of a process whose program is not evaluated. A program with a fixed address has the window at zero.
constexpr Extent files{0x2000'0000'0000, 0x4000'0000'0000};
constexpr std::uint64_t file_window = std::uint64_t{1} << 32, thread_pointer = 0xf800'0000, most_tls = 1 << 26;

/// Each symbol of a library that is not evaluated has a window.
constexpr Extent externals{0x7000'0000'0000, 0x0100'0000'0000};
constexpr std::uint64_t external_window = 1 << 16;

constexpr Extent stack{0x7ffe'0000'0000, 1 << 23};
/// Above it lie the frames of callers that are not evaluated.
constexpr std::uint64_t stack_start = stack.address + stack.size - (1 << 16);

/// What a root returns to.
constexpr std::uint64_t caller = 0x7fff'0000'0000;
constexpr std::uint64_t canary = 0x5ca1'ab1e'c0de'ba00;

}  // namespace linkclash::rehearsal::addresses
