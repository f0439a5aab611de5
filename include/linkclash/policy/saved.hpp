// Internal. Saved reports, and baselines: the findings that a team has accepted for now.
#pragma once

#include <string>
#include <vector>

#include "linkclash/linkclash.hpp"

namespace linkclash::policy {

/// Whether a path holds JSON, and so is no target.
bool is_saved_report(const std::string& path);
/// What `scan --format json` printed. Throws Error with the file and the cause.
Report read_report(const std::string& path);

/// A saved report serves as a baseline too. Throws Error with the file and the cause.
std::vector<Finding> read_baseline(const std::string& path);
/// Sorted and without paths, so that a move or a rebuild changes at most a message. Replaces the file atomically.
void write_baseline(const std::string& path, const std::vector<Finding>& findings);

}  // namespace linkclash::policy
