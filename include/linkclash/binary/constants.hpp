// Internal. The constants that a short function works with.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// The functions that use a string with this part.
std::vector<std::uint64_t> users_of(const Object& object, std::string_view text);

/// The numbers and addresses in a function's first instructions, and those that its callees do nothing but return.
std::vector<std::uint64_t> constants_in(const Object& object, std::uint64_t function);

}  // namespace linkclash::binary
