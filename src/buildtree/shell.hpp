// Internal. Splits command lines as a POSIX shell does, and expands nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkclash::buildtree {

using Words = std::vector<std::string>;

/// The commands between newlines and the operators &&, ||, | and ;. Throws Error for an open quote or a NUL.
std::vector<Words> split_commands(std::string_view script);
/// The words of a response file, where nothing ends a command. Throws the same.
Words split_words(std::string_view text);

}  // namespace linkclash::buildtree
