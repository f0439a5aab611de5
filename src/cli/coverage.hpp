// What every command that reads a target owes its user: what it did not check, in words and in its exit status.
#pragma once

#include "linkclash/report/unchecked.hpp"
#include "session.hpp"

namespace linkclash::cli {

/// What the audit did not check of these environments, which are some or all of its own.
report::Unchecked unchecked_by(audit::Audit& audit, const std::vector<audit::Subject*>& subjects);
/// The same for a view that reads only headers, and so has no load to follow.
report::Unchecked unread_headers(const std::vector<audit::Subject*>& subjects);

/// `found` outranks an incomplete audit, which outranks `passed`.
int exit_status(int outcome, const report::Unchecked& unchecked, bool allow_incomplete);

/// A command's result, ready to print.
struct Answer {
  std::string_view format;
  std::string output;
  int outcome = passed;
};

/// Prints the answer, and what was not checked: after text, or on standard error for a format that is not for people.
int conclude(Session& session, const Answer& answer, const report::Unchecked& unchecked, const report::Style& style);

}  // namespace linkclash::cli
