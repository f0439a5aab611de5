// Internal. Small questions about what a file holds, for recognising copies and for judging them.
#pragma once

#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"
#include "linkclash/ruleset/library.hpp"

namespace linkclash::component {

bool has_constant(const binary::Object& object, std::string_view text);

/// Whether an export is the file's own code or data: no inline or template instance, and nothing that the linker adds.
bool is_own_definition(const binary::Symbol& symbol);

/// Whether two versions agree in the parts that fix the library's ABI.
bool same_abi(const ruleset::Library& library, std::string_view one, std::string_view other);

/// Empty for a large file, whose symbol table would cost more to read than all the rest.
std::vector<std::string_view> affordable_hidden_definitions(const binary::Object& object);

}  // namespace linkclash::component
