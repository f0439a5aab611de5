// Internal. Parallel regions whose threads go on to ask another OpenMP runtime about their team.
//
// That runtime knows nothing of the region, so it numbers every thread 0 and gives each the whole of a loop.
#pragma once

#include <vector>

#include "linkclash/facts/openmp.hpp"

namespace linkclash::facts {

struct SplitRegion {
  loader::Index forker = loader::none;
  Name fork;                             ///< The call that starts the region,
  loader::Index starter = loader::none;  ///< and the runtime that gets it.
  Name function;                         ///< What the forker imports from `helper`.
  loader::Index helper = loader::none;
  Name team_call;                      ///< What that function calls outside any region of its own,
  loader::Index asked = loader::none;  ///< and the runtime that gets it.
  bool is_traced = false;  ///< A region was seen to call `function`. Otherwise not all of them could be followed.
};

/// At most one for each two files. Code is decoded only where a user of one runtime imports from a user of another.
std::vector<SplitRegion> split_regions(const Context& context, const process::Process& process, const OpenMpUse& use);

}  // namespace linkclash::facts
