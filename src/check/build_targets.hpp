// Names the targets of a build tree that hold two copies of a library, and says how to separate them.
#pragma once

#include <string>
#include <vector>

#include "linkclash/check/hazard.hpp"

namespace linkclash::check {

/// The archive that brought a symbol into a build tree's files, and the targets that link it. Empty when unknown.
struct Origin {
  std::string archive;
  std::vector<std::string> targets;
};
/// Adds a line for each file that a build target makes, which says where the target has `symbol` from.
Origin show_targets(Hazard& hazard, const Context& context, const loader::File& one, const loader::File& other,
                    Name symbol);

/// Sets the fix for two files whose copies of a library bind to each other. In a build tree it names the targets and
/// the archive that defines `symbol`.
void advise_separation(Hazard& hazard, const Context& context, const loader::File& one, const loader::File& other,
                       Name symbol);

}  // namespace linkclash::check
