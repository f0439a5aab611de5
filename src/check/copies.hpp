// What the checks of static copies have in common.
#pragma once

#include <string>
#include <vector>

#include "linkclash/check/check.hpp"

namespace linkclash::check {

/// The object whose definition a file's own code uses for one of its symbols: the file itself when no relocation
/// names the symbol, and `none` when nothing defines it.
loader::Index provider(const loader::LinkMap& map, loader::Index from, const binary::Symbol& symbol);
/// The same by name, for a symbol that the file defines. One that it does not export stays its own.
loader::Index provider(const loader::LinkMap& map, loader::Index from, Name name);

/// Part of a released package, as opposed to a build, a checkout or a wheel under audit.
bool is_installed(const loader::File& file);

/// "a and b" for two packages' files, and otherwise the two files.
std::string both_named(const loader::File& one, const loader::File& other);

/// The archive that brought a symbol into a build tree's files, and the targets that link it. Empty when unknown.
struct Origin {
  std::string archive;
  std::vector<std::string> targets;
};
/// Adds a line for each file that a build target makes, which says where the target has `symbol` from.
Origin show_targets(Draft& draft, const Context& context, const loader::File& one, const loader::File& other,
                    Name symbol);

/// Sets the fix for two files whose copies of a library bind to each other. In a build tree it names the targets and
/// the archive that defines `symbol`.
void advise_separation(Draft& draft, const Context& context, const loader::File& one, const loader::File& other,
                       Name symbol);

}  // namespace linkclash::check
