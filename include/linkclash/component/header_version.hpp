// Internal. The version that a known library's header states.
#pragma once

#include <string>
#include <string_view>

#include "linkclash/ruleset/library.hpp"

namespace linkclash::component {

/// Empty unless the text defines every one of the header's macros as a number or a quoted version.
std::string header_version(const ruleset::VersionHeader& header, std::string_view text);

}  // namespace linkclash::component
