// Internal. What a file adds to a library's registry as it loads: protobuf files, flags, LLVM options.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "linkclash/component/components.hpp"

namespace linkclash::component {

/// The file's reference to each function of Registry::through, or null. Empty when it has none of them.
std::vector<const binary::Symbol*> registration_path(const ruleset::Registry& registry, const binary::Object& object);

struct Registration {
  Name symbol;              ///< The exported one that stands for the item, if there is one.
  bool is_content = false;  ///< The key is not the item's name, but something that it defines.
};

using Registrations = std::map<std::string, Registration>;

Registrations registrations(const ruleset::Registry& registry, const binary::Object& object,
                            const Components& components);

}  // namespace linkclash::component
