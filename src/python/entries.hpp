// The modules through which users reach a package's native code.
#pragma once

#include <vector>

#include "machine/interpreter.hpp"

namespace linkclash::python {

std::vector<const Module*> find_entries(Interpreter& interpreter, const environment::Package& package);

/// Calls `visit` with each of the operations and those nested in them.
template <typename Visit>
void for_each_operation(const Operations& operations, const Visit& visit, bool with_fallbacks = true) {
  for (const Operation& operation : operations) {
    visit(operation);
    for_each_operation(operation.body, visit, with_fallbacks);
    if (with_fallbacks) for_each_operation(operation.fallback, visit);
  }
}

}  // namespace linkclash::python
