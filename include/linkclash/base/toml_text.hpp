// Internal. Prepares text for the TOML parser.
#pragma once

#include <string_view>

#include "linkclash/base/text.hpp"

namespace linkclash {

/// toml11 4.4 loops for ever on a byte that it refuses in the comments that start a file. An empty first line makes
/// them ordinary comments, and keeps the line numbers.
inline std::string_view without_opening_comment(std::string_view text) {
  text = without_mark(text);
  const std::size_t start = text.find_first_not_of(" \t");
  if (start == std::string_view::npos || text[start] != '#') return text;
  const std::size_t end = text.find_first_of("\r\n");
  return end == std::string_view::npos ? std::string_view("\n") : text.substr(end);
}

}  // namespace linkclash
