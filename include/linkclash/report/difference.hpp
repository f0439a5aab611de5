// Internal. What `diff` shows.
#pragma once

#include <string>

#include "linkclash/policy/diff.hpp"
#include "linkclash/report/formats.hpp"

namespace linkclash::report {

/// `scan` holds the difference's report. The formats for CI services show only its findings.
std::string render_difference(std::string_view format, const policy::Difference& difference, const Scan& scan);

}  // namespace linkclash::report
