// Internal. The __init__.py that every package of a shared namespace ships.
#pragma once

#include "linkclash/environment/environment.hpp"

namespace linkclash::facts {

/// Whether no copy of the overwritten file does more than declare the namespace.
bool is_namespace_marker(const environment::Environment& environment, const environment::Overlap& entry);

}  // namespace linkclash::facts
