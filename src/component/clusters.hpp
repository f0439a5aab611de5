// Libraries with no signature, found by the definitions that several files share.
#pragma once

#include "linkclash/component/inventory.hpp"

namespace linkclash::component {

std::vector<Holding> find_clusters(std::span<const binary::Object* const> objects, const Components& components,
                                   const buildtree::BuildTree& build, Depth depth);

}  // namespace linkclash::component
