// The roots of a process, in the order that it would come to them.
#pragma once

#include "comparison.hpp"

namespace linkclash::rehearsal {

/// A program gets `argument_count` words on its command line, counting its own name.
Outcome play_script(World& real, World& control, const std::set<const Binary*>& cast, std::size_t argument_count);

}  // namespace linkclash::rehearsal
