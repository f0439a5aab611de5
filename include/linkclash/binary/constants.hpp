// Internal. Finds a function by what it uses, and reads the constants that it works with.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// The functions that use a string with this part.
std::vector<std::uint64_t> users_of(const Object& object, std::string_view text);

/// The functions that call or address one of these symbols.
std::vector<std::uint64_t> users_of(const Object& object, std::span<const Name> symbols);

/// The functions that refer to an address.
std::vector<std::uint64_t> users_of(const Object& object, std::uint64_t address);

/// The numbers and addresses in a function's first instructions, and those that its callees do nothing but return.
std::vector<std::uint64_t> constants_in(const Object& object, std::uint64_t function);

}  // namespace linkclash::binary
