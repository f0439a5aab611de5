// Internal. The version of a library's headers that a file hands to the library, and whether the library accepts it.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct StatedRelease {
  const ruleset::VersionCheck* check = nullptr;
  const binary::Symbol* call = nullptr;
};

/// The file's references to functions that check a version.
const std::vector<StatedRelease>& version_calls(const Context& context, const loader::File& file);

/// The version that a call gives to `library` and that it refuses, and then its own. Empty when there is none.
std::pair<std::string, std::string> refused_version(const Context& context, const loader::File& caller,
                                                    const StatedRelease& stated, const loader::File& library);

}  // namespace linkclash::facts
