// Internal. The global objects that several files export, and what each file's initialisers do with them.
#pragma once

#include <vector>

#include "linkclash/binary/code.hpp"
#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

Name guard_of(Name variable);
/// The variables that the file can lose to another, less those that a shared guard protects everywhere.
const std::vector<const binary::Symbol*>& unguarded_objects(const Context& context, const loader::File& file);
/// Whether the file's initialisers register a destructor for the object.
bool destroys(const Context& context, const loader::File& file, Name object);
/// What the object holds once the file's initialisers have constructed it.
binary::Holds what_it_holds(const Context& context, const loader::File& file, Name object);

}  // namespace linkclash::facts
