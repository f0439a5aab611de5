// Internal. What extension modules expect of the C interfaces of other packages, and check as they are imported.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct RefusedModule {
  const loader::File* file = nullptr;
  const environment::Package* provider = nullptr;
  std::string built_for;  ///< "NumPy 1", or "a later numpy"
  std::string difference;
  std::string effect;
};

/// The files that use a package's C API, and were built for its old generation or for a later level.
std::vector<RefusedModule> refused_by_interface(const Context& context, const ruleset::Interface& interface);

/// The Cython modules that expect a type of another package to be larger than it is.
std::vector<RefusedModule> refused_by_size(const Context& context);

}  // namespace linkclash::facts
