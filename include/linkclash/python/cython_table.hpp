// Internal. The Python strings of a module built by Cython 3.2 or later.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkclash::python {

/// All of them, run together, if `data` holds them compressed with LZSS, zlib or bzip2. Empty otherwise.
std::string expanded_cython_table(std::string_view data);

/// Its identifiers, sorted and run together as Cython stores them. Empty when `data` holds none, plain or compressed.
std::string cython_identifiers(std::string_view data);

/// Tells them apart, by the table of their lengths. Empty when `data` holds none, as when the compiler has put a short
/// one in the code.
std::vector<std::string_view> split_identifiers(std::string_view identifiers, std::string_view data);

}  // namespace linkclash::python
