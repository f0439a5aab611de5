// Internal. What a file is, from its first bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace linkclash {

enum class Magic : std::uint8_t { unknown, elf, macho, fat, ar, pe };

/// Enough first bytes for the functions below.
inline constexpr std::size_t magic_size = 32;

Magic recognise(std::string_view head);
/// ELF, Mach-O or fat.
inline bool is_binary(Magic magic) { return magic != Magic::unknown && magic != Magic::ar; }
/// A binary that a loader could map: no object file, core dump, dSYM or GPU kernel.
bool is_loadable(std::string_view head);
/// "libz.so", "libz.so.1.2", "libz.dylib"; not "libz.so.1-gdb.py".
bool is_named_like_library(std::string_view path);

}  // namespace linkclash
