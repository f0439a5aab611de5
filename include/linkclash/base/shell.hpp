// Internal. Words for a POSIX shell.
#pragma once

#include <string>
#include <string_view>

namespace linkclash {

/// The spelling that a shell reads as this one word, and expands nothing in.
std::string quote_word(std::string_view word);

}  // namespace linkclash
