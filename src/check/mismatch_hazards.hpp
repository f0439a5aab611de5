// What each kind of difference between two copies amounts to, for the checks of copies that meet.
#pragma once

#include <functional>

#include "linkclash/check/hazard.hpp"
#include "linkclash/facts/mismatches.hpp"

namespace linkclash::check {

/// Words a hazard of this conflict and reach.
using Wording = std::function<Hazard(Conflict, Reach)>;

/// One hazard for each piece of evidence, with its witness. What the rehearsal has followed to the end is harmless,
/// whatever differs on the way.
Hazards hazards_at(const Context& context, const process::Process& process, const facts::Meeting& meeting,
                   const Wording& word);

}  // namespace linkclash::check
