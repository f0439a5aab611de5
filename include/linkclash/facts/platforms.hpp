// Internal. The platform that a file was built for, and what a wheel's tag promises of one.
#pragma once

#include <string>

#include "linkclash/environment/tags.hpp"
#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// By its architecture and C library, whatever their versions.
bool runs_on(const binary::Header& header, const Platform& platform);
/// Whether the tag is for macOS, whose files name their oldest release, and have no symbol versions.
bool is_for_macos(const environment::Tag& tag);
/// "Linux on x86_64 with glibc"
std::string describe_platform(const Platform& platform);
std::string describe_platform(const binary::Header& header);
/// The header of a file's slice for an architecture, or else the one that the catalog holds.
binary::Header header_for(const Context& context, const loader::File& file, Arch arch);
/// Whether every system of the tag has the library. A tag for one machine counts as the target's kind of system.
bool is_guaranteed(const Context& context, const environment::Tag& tag, Name library);
/// Whether every manylinux system has the library.
bool is_on_every_linux(const ruleset::Library& library, Arch arch);

}  // namespace linkclash::facts
