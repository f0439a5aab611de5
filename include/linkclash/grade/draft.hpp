// Internal. A graded hazard: a finding that still knows its files, until the findings of all environments are joined.
#pragma once

#include <vector>

#include "linkclash/check/hazard.hpp"

namespace linkclash::grade {

struct Draft : Finding {
  std::vector<const loader::File*> involved;
  std::vector<const process::Entry*> entries;  ///< Those that load the files shown.
  std::vector<std::string_view> yields_to;     ///< As in check::Hazard, like the next two.
  std::vector<std::string_view> follows_from;
  bool incomplete = false;
  python::SourceLine culprit_line;  ///< The user's line that imports the first of `bad_order`.
  bool depends_on_process = false;  ///< A scenario shows it, and not the files alone.

  /// Whether it goes by this fingerprint, or has taken in a finding that did.
  [[nodiscard]] bool answers_to(std::string_view print) const;
};

using Drafts = std::vector<Draft>;

/// Grades each hazard, and leaves one draft for each cause.
Drafts grade(const facts::Context& context, check::Hazards hazards);
/// Grades a finding again, for code that avoids it or never reaches it.
void mark_avoided(Draft& draft);
/// For a finding whose severity the user's policy sets.
Finding finding_of(check::Hazard hazard, Severity severity);

/// Joins each draft to the one that has the same cause, explains it better or is what it follows from.
Drafts one_for_each_cause(Drafts drafts);
/// Makes one finding of two with one cause. The more severe leads, and gains the other's files and packages.
void merge_into(Finding& kept, Finding other);

}  // namespace linkclash::grade
