// Internal. Whose definition a file's own code ends up with.
#pragma once

#include "linkclash/loader/link_map.hpp"

namespace linkclash::facts {

/// The object whose definition a file's own code uses for one of its symbols: the file itself when no relocation
/// names the symbol, and `none` when nothing defines it.
loader::Index provider(const loader::LinkMap& map, loader::Index from, const binary::Symbol& symbol);
/// The same by name, for a symbol that the file defines. One that it does not export stays its own.
loader::Index provider(const loader::LinkMap& map, loader::Index from, Name name);

}  // namespace linkclash::facts
