// Internal. The libraries of the inventory whose copies the loader joins.
#pragma once

#include <vector>

#include "linkclash/facts/meetings.hpp"

namespace linkclash::facts {

/// Two copies of a library, at least one of them static, of which one loses its own definitions to the other.
struct Joined {
  const component::Holding* holding = nullptr;
  const component::Holder* winner = nullptr;
  const component::Holder* loser = nullptr;
  std::vector<Name> lost;  ///< A variable of two sizes comes first.
  bool sizes_differ = false;
};

/// A quick test, before looking for meetings.
bool has_copies_that_can_join(const Context& context, const process::Process& process);
const std::vector<Joined>& joined_copies(const Context& context, const Meeting& meeting);

bool have_same_content(const Context& context, const loader::File& one, const loader::File& other);

}  // namespace linkclash::facts
