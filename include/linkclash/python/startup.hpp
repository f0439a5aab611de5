// Internal. Follows the code that Python runs before a program's first line.
#pragma once

#include "linkclash/binary/object_cache.hpp"
#include "linkclash/environment/environment.hpp"

namespace linkclash::python {

/// Runs the .pth lines, .start entries and sitecustomize. Returns the environment with the folders that they put on
/// the module path, and with a gap for each that could not be followed. Call it before anything reads the binaries.
environment::Environment follow_startup(environment::Environment environment, const Platform& platform,
                                        binary::Reader reader);

}  // namespace linkclash::python
