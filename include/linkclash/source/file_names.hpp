// Internal. What a file's name tells, before it is opened.
#pragma once

#include <string_view>

namespace linkclash::source {

/// False for source, text, object files and the like, which are too many to open one by one.
bool may_be_binary(std::string_view path);

}  // namespace linkclash::source
