// The imports in the user's own source that the target cannot satisfy.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "linkclash/environment/environment.hpp"
#include "syntax/source.hpp"

namespace linkclash::python {

/// One gap for each such module. It is `absent` when the import always runs, and `unfollowed` when a condition or a
/// call decides. An import whose failure the code expects gives none. `is_present` takes a top-level name.
std::vector<environment::Gap> absent_imports(Source& source, const std::function<bool(std::string_view)>& is_present);

}  // namespace linkclash::python
