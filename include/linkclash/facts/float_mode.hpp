// Internal. The libraries that turn on flush-to-zero as they load.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct FlushToZero {
  loader::Index index = loader::none;
  std::string source;  ///< "an initialiser", or a module's init function.
};

/// In load order. A program may choose its own mode, and is left out.
std::vector<FlushToZero> flush_to_zero_in(const Context& context, const process::Process& process);

}  // namespace linkclash::facts
