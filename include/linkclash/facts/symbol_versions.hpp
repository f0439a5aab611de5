// Internal. The symbol versions that a manylinux tag allows, and those that a file asks for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// The newest version of one family that a file needs from the system's libraries.
struct NeededVersion {
  std::string family;  ///< "GLIBC", "GLIBCXX"...
  std::string number;  ///< "2.28"
  Name name;           ///< As the file spells it: "GLIBC_2.28".
};

/// Leaves out the libraries that the file's own package bundles.
std::vector<NeededVersion> needed_versions(const loader::File& file);
/// The newest version of a family that every system of the platform has. Empty when no policy says.
std::string_view version_ceiling(const Platform& platform, std::string_view family);
/// The most that the wheels among the targets need of the system, as "GLIBC 2.17" or "macOS 11.0"; sorted.
std::vector<std::string> wheel_requirements(const Context& context);

}  // namespace linkclash::facts
