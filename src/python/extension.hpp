// The imports that an extension module makes as it starts, read from its strings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "finder.hpp"
#include "linkclash/binary/object.hpp"

namespace linkclash::python {

struct Extension {
  std::string_view name;
  std::string_view path;
  const binary::Object& object;
  std::vector<const binary::Object*> libraries;  ///< Those beside it that it needs, and that call Python to import.
};

struct ExtensionImport {
  enum class When : std::uint8_t {
    at_start,
    attempted,  ///< At start, in a `try`.
    unknown,    ///< At start, or in a function that may never be called.
  };
  std::string name;
  When when = When::at_start;
};

struct ExtensionImports {
  std::vector<ExtensionImport> modules;  ///< Those that exist, in the order that the file names them.
  std::string source;                    ///< The Python file that it was compiled from, if that is beside it.
};

ExtensionImports imports_of_extension(const Extension& extension, const Finder& finder,
                                      const environment::Environment& environment);

}  // namespace linkclash::python
