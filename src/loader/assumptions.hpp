// What a file that was not read may define. Assuming too little gives a false missing symbol, and too much hides one.
#pragma once

#include <span>

#include "linkclash/loader/catalog.hpp"

namespace linkclash::loader {

/// The stand-ins for a program that the target does not hold.
inline constexpr std::string_view unseen_python = "python";
inline constexpr std::string_view unseen_host = "the host program";

/// Whether its symbols are unknown.
inline bool is_opaque(const File& file) { return file.object == nullptr || !file.object->symbol_problem().empty(); }

/// Whether every library of this name defines the symbol, as each libc does malloc.
bool surely_defines(const File& opaque, Name name);

/// The one of the opaque `candidates` that most plausibly defines a name that `from` imports, or null when none can.
/// `definers` are the files that are known to define it, none of which is in reach.
const File* assumed_definer(std::span<const File* const> candidates, const File& from, Name name,
                            std::span<const Definition> definers);

}  // namespace linkclash::loader
