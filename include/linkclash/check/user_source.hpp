// Internal. Holds an environment's findings against the user's own code.
#pragma once

#include <span>

#include "linkclash/check/checker.hpp"

namespace linkclash::check {

/// A finding that the scripts trigger gets their line, and one that they avoid or never reach drops to a note.
/// Each script is a process, and so are the test files together, as pytest imports them.
Drafts findings_for_scripts(const Context& context, Checker& checker, std::span<const process::Entry* const> scripts);

/// A draft from a script's process, with its line, and with the orders of the environment's finding if there is one.
Draft as_triggered(const Context& context, Draft seen, const Draft* general);

}  // namespace linkclash::check
