// Whether two files hold different releases of a C++ library, told from the names that they export.
#pragma once

#include <string>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// Compares the namespace of `sample`. Empty when the copies look like one release, and otherwise the counts in words.
std::string difference_in_names(const Context& context, const loader::File& one, const loader::File& other,
                                Name sample);

}  // namespace linkclash::facts
