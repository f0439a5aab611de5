// Internal. The versions of libraries that have no signature, so that `diff` sees them move too.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"
#include "linkclash/linkclash.hpp"

namespace linkclash::facts {

/// Shared libraries with a number in their SONAME, and in a build the libraries whose version header a target includes.
std::vector<Component> unsigned_libraries(const Context& context);

}  // namespace linkclash::facts
