// Internal. Installed copies of a build's own outputs.
#pragma once

#include "linkclash/binary/object_cache.hpp"
#include "linkclash/buildtree/build_tree.hpp"

namespace linkclash::buildtree {

/// Takes out of the environment's binaries each one that is only a copy of a file that the build links. Such a copy is
/// meant to run elsewhere, so its search path is not judged, and it never meets its original.
void forget_staged_copies(environment::Environment& environment, const BuildTree& build,
                          const binary::ObjectCache& objects);

}  // namespace linkclash::buildtree
