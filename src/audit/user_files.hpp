// Finds the user's own scripts, tests and notebooks.
#pragma once

#include <string>
#include <vector>

#include "linkclash/linkclash.hpp"

namespace linkclash::audit {

/// The real paths of those under Options::sources, in the order that pytest collects files.
/// Throws Error for a source that is missing or holds none.
std::vector<std::string> user_files(const Options& options);

}  // namespace linkclash::audit
