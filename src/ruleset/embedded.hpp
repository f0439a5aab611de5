// The files of rules/, as the build embedded them.
#pragma once

#include <span>
#include <string_view>

namespace linkclash::ruleset {

struct EmbeddedFile {
  std::string_view path;  ///< From rules/, as in "libraries/zlib.toml".
  std::string_view text;
};

/// Sorted by path.
std::span<const EmbeddedFile> embedded_files();

}  // namespace linkclash::ruleset
