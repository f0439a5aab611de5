// Internal. Small questions about what a file holds, for recognising copies and for judging them.
#pragma once

#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::component {

bool has_constant(const binary::Object& object, std::string_view text);

/// Whether an export is the file's own code or data: no inline or template instance, and nothing that the linker adds.
bool is_own_definition(const binary::Symbol& symbol);

/// Empty for a large file, whose symbol table would cost more to read than all the rest.
std::vector<std::string_view> affordable_hidden_definitions(const binary::Object& object);

}  // namespace linkclash::component
