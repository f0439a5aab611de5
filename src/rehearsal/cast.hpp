// Which files a rehearsal evaluates, and where their code is entered.
#pragma once

#include <set>

#include "linkclash/process/process.hpp"
#include "machine/linker.hpp"

namespace linkclash::rehearsal {

/// The winner, the loser, the files that need either, and the program. What they need joins when its state is used.
std::set<const Binary*> principals(const Clash& clash, Binaries& binaries);

/// The function through which Python sets up an extension module; null for any other file.
const binary::Symbol* module_function(const loader::File& file);

/// The functions of a library that whoever opened it could be after.
std::vector<const binary::Symbol*> entry_points(const Clash& clash, const process::Opening& opening,
                                                const std::set<const Binary*>& cast);

}  // namespace linkclash::rehearsal
