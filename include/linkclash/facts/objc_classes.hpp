// Internal. The Objective-C classes that more than one of the target's files define.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct SharedClasses {
  const loader::File* one = nullptr;
  const loader::File* other = nullptr;
  std::vector<std::string> names;
};

/// One for each two files that have a class in common.
const std::vector<SharedClasses>& shared_objc_classes(const Context& context);

}  // namespace linkclash::facts
