// `scan --fix`: puts each safe import into the user's own source.
#pragma once

#include "linkclash/audit/audit.hpp"

namespace linkclash::cli {

/// Makes the edits for these findings, or with `only_show` prints them as a diff. Returns how many files need one.
std::size_t fix_imports(audit::Audit& audit, const Report& report, bool only_show);

}  // namespace linkclash::cli
