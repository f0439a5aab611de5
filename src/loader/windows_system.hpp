// What every Windows has. No target holds its System32, so this stands for it. All names are in lower case.
#pragma once

#include <string_view>

namespace linkclash::loader {

/// An API set or one of the KnownDLLs, which no file of the same name can replace.
bool is_known_dll(std::string_view name);

/// Those, the rest of System32 on a desktop, and the Visual C++ runtime, which is taken to be a recent one.
bool is_in_system32(std::string_view name);

/// What a driver or a vendor's installer puts there.
bool is_installed_into_system32(std::string_view name);

}  // namespace linkclash::loader
