// Internal. glibc's /etc/ld.so.cache, and the ld.so.conf that it is built from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/source/tree.hpp"

namespace linkclash::loader {

struct CacheEntry {
  std::string_view name;
  std::string_view path;
  bool needs_capability = false;  ///< Only for processors with some feature.
};

/// Reads the old, the new and the combined format, in either byte order. The views are into `content`. Throws Error.
std::vector<CacheEntry> parse_ld_cache(std::string_view content);

/// The folders that /etc/ld.so.conf and the files it includes name, in order.
std::vector<std::string> configured_folders(const source::Tree& tree);

}  // namespace linkclash::loader
