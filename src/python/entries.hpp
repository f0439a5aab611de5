// The modules through which users reach a package's native code.
#pragma once

#include <vector>

#include "machine/interpreter.hpp"

namespace linkclash::python {

std::vector<const Module*> find_entries(Interpreter& interpreter, const environment::Package& package);

}  // namespace linkclash::python
