// Internal. The hashes that images and package records use.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace linkclash::source {

/// In hexadecimal; nothing for an algorithm other than "sha256" and "sha512".
std::optional<std::string> digest(std::string_view algorithm, std::string_view bytes);

}  // namespace linkclash::source
