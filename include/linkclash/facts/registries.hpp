// Internal. What each file adds to a known library's registry as it loads, and whose table that is.
#pragma once

#include <string>
#include <vector>

#include "linkclash/component/registrations.hpp"
#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// Whether the file refers to a function that leads to the registry.
bool uses_registry(const Context& context, const ruleset::Registry& registry, const loader::File& file);
/// The object whose table a file's items end up in.
loader::Index registry_host(const Context& context, const ruleset::Registry& registry, const loader::LinkMap& map,
                            loader::Index index);
const component::Registrations& registered_items(const Context& context, const ruleset::Registry& registry,
                                                 const loader::File& file);
/// Sorted.
const std::vector<std::string>& common_items(const Context& context, const ruleset::Registry& registry,
                                             const loader::File& one, const loader::File& other);

}  // namespace linkclash::facts
