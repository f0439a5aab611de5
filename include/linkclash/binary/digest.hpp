// Internal. Tells whether two object files define a symbol in the same way.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

using Digests = std::unordered_map<Name, std::uint64_t>;

/// A hash of the code or data of each strong global definition in a relocatable object, and of the private functions
/// and constants that it refers to. Common symbols have none, and a damaged file has none at all.
Digests definition_digests(const Object& object);

}  // namespace linkclash::binary
