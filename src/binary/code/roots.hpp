// Where a file's code is entered from outside: by the loader, by Python, or as a program.
#pragma once

#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary::code {

/// With multi-phase initialisation, PyInit_x only hands Python a PyModuleDef, whose slots name the code to run.
std::vector<std::uint64_t> exec_functions(const Object& object, std::uint64_t init_function);

}  // namespace linkclash::binary::code
