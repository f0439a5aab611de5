// Internal. What the rules for copies and captures leave to the rules for the language and OpenMP runtimes.
#pragma once

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// A language or OpenMP runtime.
bool has_own_rule(const Context& context, const ruleset::Library& library);
/// An OpenMP call or an allocation function.
bool is_judged_elsewhere(const Context& context, Name symbol);

bool is_c_library(const Context& context, const loader::File& file);

}  // namespace linkclash::facts
