// Internal. The words for severities and confidences.
#pragma once

#include <optional>
#include <string_view>

#include "linkclash/linkclash.hpp"

namespace linkclash {

std::string_view to_string(Severity severity);
std::string_view to_string(Confidence confidence);
std::optional<Severity> parse_severity(std::string_view word);
std::optional<Confidence> parse_confidence(std::string_view word);

}  // namespace linkclash
