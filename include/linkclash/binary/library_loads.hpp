// Internal. The libraries that a file's own code opens, and the modules that it imports.
#pragma once

#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// One call of dlopen.
struct LibraryLoad {
  std::string_view name;  ///< Empty when it is computed.
  OpenFlags flags;        ///< Those that are set on every path.
  bool at_load = false;   ///< Initialisers or module set-up lead there. Always true in a program.

  friend bool operator==(const LibraryLoad&, const LibraryLoad&) = default;
};

/// In the order of the code. A file that imports dlopen and whose calls cannot be found has one, with nothing known.
std::vector<LibraryLoad> library_loads(const Object& object);

/// Whether the file's initialisers or module set-up lead to code that uses a string with this part.
bool names_at_load(const Object& object, std::string_view text);

/// The constant names that an extension module's set-up gives to PyImport_ImportModule and PyCapsule_Import.
std::vector<std::string_view> imports_at_load(const Object& object);

}  // namespace linkclash::binary
