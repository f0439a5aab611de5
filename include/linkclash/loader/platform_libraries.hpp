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
/// Below a prefix of Homebrew, MacPorts or Fink.
bool is_in_mac_package_prefix(std::string_view path);

}  // namespace linkclash::loader
