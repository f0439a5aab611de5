// Internal. The libraries that a platform guarantees, and those that a GPU driver brings.
#pragma once

#include <string_view>

#include "linkclash/base/platform.hpp"

namespace linkclash::loader {

/// Whether every system of this kind has the library: the manylinux and musllinux policies, or macOS's own folders.
/// Takes a SONAME, or an absolute install name. `platform.version` is the oldest glibc promised, or empty for any.
bool is_platform_library(const Platform& platform, std::string_view name);
/// A library that comes with a GPU's kernel driver, and so cannot be shipped. Takes a name or a path.
bool is_gpu_driver(std::string_view name);
/// The prefix of Homebrew, MacPorts or Fink that a path lies below; empty when there is none.
std::string_view mac_package_prefix(std::string_view path);
inline bool is_in_mac_package_prefix(std::string_view path) { return !mac_package_prefix(path).empty(); }

}  // namespace linkclash::loader
