// Internal. Wheel tags: which Python and which platform a wheel is for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/platform.hpp"

namespace linkclash::environment {

struct Tag {
  std::string implementation;  ///< "cp", "pp", or "py" for any.
  int major = 3;
  int minor = 0;    ///< 0 when the tag gives none.
  std::string abi;  ///< "cp312", "cp313t", "abi3", "abi3t" or "none".
  /// The version is the oldest that is promised, and empty for "linux_x86_64". universal2 has an unknown architecture.
  Platform platform;
  std::string platform_name;  ///< "manylinux_2_28_x86_64", "any"

  /// Whether later versions of Python accept it too.
  [[nodiscard]] bool is_forward_compatible() const {
    return abi == "abi3" || abi == "abi3t" || (abi == "none" && implementation == "py");
  }
};

/// "py2.py3-none-any" gives two tags. Empty when the text is no tag.
std::vector<std::string> expand_tags(std::string_view compressed);
/// Reads one expanded tag.
std::optional<Tag> parse_tag(std::string_view text);
/// Whether one interpreter could accept both.
bool are_compatible(const Tag& left, const Tag& right);

/// Of one package's tags, the one that asks least of the system.
Tag oldest_tag(const std::vector<Tag>& tags);
// These take one tag of each package. A stray wheel for another platform or Python is outvoted.
/// The oldest system that takes them all.
Platform common_platform(const std::vector<Tag>& tags);
/// The minor version of Python 3 that they are for, or the oldest that takes them; 0 when any does.
int common_minor(const std::vector<Tag>& tags);

}  // namespace linkclash::environment
