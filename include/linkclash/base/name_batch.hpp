// Internal. Interning a whole symbol table at once.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "linkclash/base/name.hpp"

namespace linkclash {

/// The Name of each text. Quicker than one at a time, since it asks for memory before it needs it. Thread-safe.
std::vector<Name> intern_all(std::span<const std::string_view> texts);

}  // namespace linkclash
