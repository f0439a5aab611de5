// Internal. What else is known of a library that the loader could not find.
#pragma once

#include <span>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// A file of the target that goes by the name, although the search did not lead to it. Null when there is none.
const loader::File* namesake(const Context& context, Name request);
/// A file of the target that is another release of the library, as libx.so.2 is of libx.so.1. Or null.
const loader::File* other_release(const Context& context, Name request);

/// The files whose need of the library, in any version, keeps some program from starting.
std::span<const loader::File* const> files_lacking(const Context& context, Name request);

}  // namespace linkclash::facts
