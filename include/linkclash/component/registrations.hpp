// Internal. What a file adds to a library's registry as it loads: protobuf files, flags, LLVM options.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "linkclash/component/components.hpp"

namespace linkclash::component {

/// The file's reference to each function of Registry::through, or null. Empty when it has none of them.
std::vector<const binary::Symbol*> registration_path(const ruleset::Registry& registry, const binary::Object& object);

/// Each item by name, with the exported symbol that stands for it, if there is one.
using Registrations = std::map<std::string, Name>;
Registrations registrations(const ruleset::Registry& registry, const binary::Object& object,
                            const Components& components);

}  // namespace linkclash::component
