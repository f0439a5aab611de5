// Internal. Holds an environment's findings against the user's own code.
#pragma once

#include <span>

#include "linkclash/grade/trials.hpp"

namespace linkclash::advice {

/// A finding that the scripts trigger gets their line, and one that they avoid or never reach drops to a note.
/// Each script is a process, and so are the test files together, as pytest imports them.
grade::Drafts findings_for_scripts(grade::Trials& trials, grade::Drafts general,
                                   std::span<const process::Entry* const> scripts);

/// `modules` must be imported before `culprit`, which this line of the user's is the first to load.
struct ImportEdit {
  std::string file;
  int line = 0;
  std::vector<std::string> modules;
  std::string culprit;
  std::string rule;

  friend bool operator==(const ImportEdit&, const ImportEdit&) = default;
};

/// One for each clash that the scripts trigger and that an order cures. Each has been simulated.
std::vector<ImportEdit> import_edits(grade::Trials& trials, const grade::Drafts& general,
                                     std::span<const process::Entry* const> scripts);

/// The environment's finding for the cause of a draft, or null.
const grade::Draft* general_finding(const grade::Drafts& general, const grade::Draft& seen);
/// A draft from a script's process, with the orders of the environment's finding if there is one.
grade::Draft as_triggered(grade::Draft seen, const grade::Draft* general);

}  // namespace linkclash::advice
