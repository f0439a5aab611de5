// Internal. What a file's name tells, before it is opened.
#pragma once

#include <string_view>

namespace linkclash::source {

/// False for source, text, object files and the like, which are too many to open one by one.
bool may_be_binary(std::string_view path);
/// Python source, package metadata and the loader's configuration. `path` is relative to an archive's root.
bool is_source_or_metadata(std::string_view path);

}  // namespace linkclash::source
