// Internal. From the targets that the user named to the environments to audit.
#pragma once

#include <vector>

#include "linkclash/environment/environment.hpp"
#include "linkclash/linkclash.hpp"

namespace linkclash::environment {

/// Recognises each target by its content. Throws Error for one that is missing, unrecognisable or has nothing to audit.
std::vector<Environment> open_targets(const Options& options);

}  // namespace linkclash::environment
