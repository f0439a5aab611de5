// The code that calls, loads or takes an address, found by searching the bytes. A hit may be bytes that merely look
// like such code, so decode it before believing it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "../image.hpp"
#include "linkclash/binary/object.hpp"

namespace linkclash::binary::code {

constexpr FunctionRange everywhere{0, UINT64_MAX};

/// Where the operands are, in order. Only the functions that the file lists are searched. An address up to
/// `spread` bytes after a target counts too; that must be under 256.
std::vector<std::uint64_t> referrers(const Object& object, std::span<const std::uint64_t> targets,
                                     FunctionRange within = everywhere, std::uint32_t spread = 0);
/// The same for the calls of symbols that the loader binds, whether or not they go through the linker's stubs.
std::vector<std::uint64_t> callers_of(const Object& object, std::span<const Name> symbols);

/// The same for a function of the file, which its own code may call by name too.
std::vector<std::uint64_t> callers_of(const Object& object, std::uint64_t function, FunctionRange within = everywhere);

/// The starts of the functions that hold these places, each once.
std::vector<std::uint64_t> functions_at(const Object& object, std::span<const std::uint64_t> places);

/// The address of each C string that holds the text.
std::vector<std::uint64_t> strings_with(const Object& object, std::string_view text);

/// The functions that take the address of such a string.
std::vector<std::uint64_t> functions_using(const Object& object, std::string_view text);

/// The printable C string at an address, or else empty.
std::string_view text_at(const Object& object, std::uint64_t address);

}  // namespace linkclash::binary::code
