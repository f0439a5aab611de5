// Internal. The exports by which CPython enters an extension module: PyInit_NAME, and from 3.15 PyModExport_NAME.
// For a name that is not ASCII, the prefix ends in U and the name is in Punycode.
#pragma once

#include <string_view>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

bool is_module_entry_point(std::string_view symbol);
/// Whether Python could import the object under this name, the last part of a dotted one.
bool defines_module(const Object& object, std::string_view name);

/// The same for the name that the file's path gives it.
bool is_module(const Object& object, std::string_view path);

/// Whether its code calls the functions that import a module.
bool may_import_more(const Object& object);

}  // namespace linkclash::binary
