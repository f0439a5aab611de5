// Internal. The edges of a walk through a file: what each function or table leads to.
//
// They come from searching the bytes, which is a hundred times quicker than decoding them. Bytes that merely look like
// a call seldom point at the start of a function, and then cost one edge too many.
#pragma once

#include <cstdint>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

struct References {
  std::vector<std::uint64_t> calls;     ///< Functions of the same file.
  std::vector<std::uint64_t> pointers;  ///< Functions and data whose address it takes or holds.
  std::vector<Name> called;             ///< The same two, by way of a symbol that the loader binds.
  std::vector<Name> addressed;
  std::uint64_t bytes = 0;  ///< How many were searched.
  bool is_code = false;
};

/// Whether the file is for x86-64 or aarch64, and lists where its functions start.
bool has_references(const Object& object);
/// Of the function or data at an address. Data of no given `size` ends where the pointers in it do.
References references_of(const Object& object, std::uint64_t address, std::uint64_t size = 0);

/// The file's initialisers.
std::vector<std::uint64_t> initialisers(const Object& object);
/// What Python runs to import an extension module. Empty for any other file.
std::vector<std::uint64_t> module_functions(const Object& object);
/// Where a program starts. 0 for any other file.
std::uint64_t entry_point(const Object& object);

/// Whether two functions have the same bytes, but for the distances to what they call and address.
bool is_same_code(const Object& one, const Symbol& first, const Object& other, const Symbol& second);

}  // namespace linkclash::binary
