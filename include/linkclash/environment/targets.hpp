// Internal. From the targets that the user named to the environments to audit.
#pragma once

#include <vector>

#include <functional>
#include "linkclash/environment/environment.hpp"
#include "linkclash/linkclash.hpp"

namespace linkclash::environment {

/// Lists an environment's files. Each call does so anew.
using Opener = std::function<Environment()>;

/// Recognises each target by its content. Throws Error for one that is missing, unrecognisable or has nothing to audit.
std::vector<Opener> find_targets(const Options& options);
/// The same, all opened.
std::vector<Environment> open_targets(const Options& options);
/// For an environment that is open already.
Opener opener_of(Environment environment);

}  // namespace linkclash::environment
