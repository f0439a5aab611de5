// Internal. Which copies of a library serve a file's calls to one family of its functions; see ruleset::Family.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "linkclash/facts/reach.hpp"

namespace linkclash::facts {

/// The members of one family that a file imports.
struct FamilyCalls {
  const ruleset::Library* library = nullptr;
  const ruleset::Family* family = nullptr;
  std::vector<const binary::Symbol*> references;
};

/// Null for a name of no family.
const ruleset::Family* family_of(const Context& context, Name name);
const std::vector<FamilyCalls>& family_calls(const Context& context, const loader::File& file);

/// Each copy that does some of the work, and one of the caller's references that leads there.
std::map<loader::Index, Name> implementations(const Context& context, const process::Process& process,
                                              loader::Index caller, const FamilyCalls& calls);

/// Like route_to, but once one process has shown that the code is reached, that route serves for all later ones. There
/// can be thousands, and each would need a walk of its own.
const Route& route_of_use(const Context& context, const process::Process& process, loader::Index caller,
                          std::array<Name, 2> names);

}  // namespace linkclash::facts
