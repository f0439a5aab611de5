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
};

/// Modules that exist, in the order that the file names them.
std::vector<std::string> imports_of_extension(const Extension& extension, const Finder& finder,
                                              const source::Tree& tree);

/// The identifiers of a module built by Cython 3.2 or later, sorted and run together as Cython stores them. The
/// table may be plain, or compressed with LZSS, zlib or bzip2. Empty when `data` holds none.
std::string cython_identifiers(std::string_view data);

}  // namespace linkclash::python
