// Internal. The one place where evidence becomes a severity.
#pragma once

#include <optional>

#include "linkclash/check/hazard.hpp"

namespace linkclash::grade {

/// Nothing when it is not worth a note. `ceiling` is the severity that the rule's manual gives as its most.
std::optional<Severity> severity_of(check::Conflict conflict, check::Reach reach,
                                    check::Excuse excuse = check::Excuse::none, Severity ceiling = Severity::error);
/// High only when neither the conflict nor the reach is in doubt, and nothing was assumed.
Confidence confidence_of(check::Conflict conflict, check::Reach reach, bool is_assumed = false);

std::string_view to_string(check::Conflict conflict);
std::string_view to_string(check::Reach reach);

}  // namespace linkclash::grade
