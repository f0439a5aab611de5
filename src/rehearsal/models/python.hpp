// What CPython does with an extension module.
#pragma once

#include "../machine/world.hpp"

namespace linkclash::rehearsal {

/// Calls PyInit_NAME or PyModExport_NAME, and sets up the module that it describes.
void import_extension(World& world, const Value& function, bool gives_slots);
/// With unknown arguments. Gives the number that the result holds, or else something unknown.
Value call_method(World& world, const Method& method);

}  // namespace linkclash::rehearsal
