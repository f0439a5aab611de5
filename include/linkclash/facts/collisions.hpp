// Internal. Requests that got the first library of a name, where a search would have found another.
#pragma once

#include <optional>
#include <vector>

#include "linkclash/facts/meetings.hpp"
#include "linkclash/facts/reach.hpp"

namespace linkclash::facts {

struct Collision {
  const process::Opening* opening = nullptr;
  const loader::LinkMap* map = nullptr;  ///< The process's own, or that of the call if it failed.
  loader::Index requester = loader::none;
  loader::Index winner_index = loader::none;
  const loader::File* winner = nullptr;
  const loader::File* loser = nullptr;
  const binary::Need* need = nullptr;
};

/// Leaves out libraries with equal bytes.
std::vector<Collision> collisions_in(const Context& context, const process::Process& process);
/// The different libraries that some entry loads under each name that some file asks for.
std::vector<std::vector<const loader::File*>> namesakes(const Context& context);

/// The versions that a need would find in `loser`, and does not in `winner`.
std::vector<Name> lost_versions(const Context& context, const binary::Need& need, const loader::File& winner,
                                const loader::File& loser);
/// What a file imports and `loser` defines.
const std::vector<const binary::Symbol*>& imports_from(const Context& context, const loader::File& user,
                                                       const loader::File& loser);
/// The requester's calls of the winner, as references that were meant for the loser.
Meeting meeting_of(const Context& context, const process::Process& process, const Collision& collision);

/// The winner is a helper, and brings another copy of a core library that the requester's package also calls.
struct SplitCore {
  loader::Index own = loader::none;
  loader::Index foreign = loader::none;
  /// An object is seen to go from the own core to the helper, or a signature makes the two parts of one library.
  /// Otherwise the helper only hands its arguments to code of the core that keeps state.
  bool shares_objects = false;
  Route route;
};
std::optional<SplitCore> split_core(const Context& context, const process::Process& process,
                                    const Collision& collision);

}  // namespace linkclash::facts
