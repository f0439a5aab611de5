// Internal. Functions that a linker discarded, and left in the export table at address 0.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

bool is_null(const binary::Symbol& symbol);
/// Empty for a file outside the target.
const std::vector<Name>& null_exports(const Context& context, const loader::File& file);

}  // namespace linkclash::facts
