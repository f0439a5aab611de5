// Internal. The C++ types that two extension modules both give to one table of a binding library.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct DoubleBinding {
  const ruleset::TypeTable* table = nullptr;
  std::string_view identity;
  const loader::File* one = nullptr;
  const loader::File* other = nullptr;
  std::vector<std::string_view> types;  ///< Mangled.
};

/// Of files that something loads, and that are not parts of one installed package.
const std::vector<DoubleBinding>& double_bindings(const Context& context);

}  // namespace linkclash::facts
