// Internal. How two files' definitions differ where they meet.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/meetings.hpp"
#include "linkclash/facts/reach.hpp"

namespace linkclash::facts {

struct Mismatch {
  enum class Kind : std::uint8_t {
    overrun,    ///< The victim's code uses bytes of a variable that lie beyond the winner's.
    crossing,   ///< One object passes through both copies' code, which lay it out differently.
    tied,       ///< A shared table leads to the winner's code and state, while the victim keeps its own of both.
    abi_split,  ///< A library is served in part by a release with another ABI.
    too_old,    ///< The victim checks the release that it gets, and refuses this one.
    miscast,    ///< The name stands for another kind of thing: code for a variable, or another module's set-up.
    namesake,   ///< Unrelated functions share a name.
    stranded,   ///< A module's own copy would have set up a private variable, which its other code reads.
    resized,    ///< A shared variable or vtable has two sizes.
    layout,     ///< A function and its replacement, or two users of a shared variable, disagree on a layout.
    exception,  ///< The replacement throws a type that the victim does not know.
    release,    ///< The copies are of different releases.
  };

  Kind kind = Kind::layout;
  std::vector<Name> symbols;  ///< The most telling first.
  std::string difference;
  Route route;
};

/// Empty when nothing differs that matters. Only names that are some library's own count.
const std::vector<Mismatch>& mismatches_at(const Context& context, const process::Process& process,
                                           const Meeting& meeting);

}  // namespace linkclash::facts
