// Internal. Extension modules that pass a library's objects to each other, through capsules or a Cython C API.
//
// Both sides of a Cython C API hold each function's signature, to check it at import.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// An extension module whose interface carries a library's objects.
struct HandleUser {
  const loader::File* module = nullptr;
  const loader::File* holder = nullptr;  ///< The file with its copy of the library.
  std::string version;
  std::set<std::string> signatures;
  std::vector<std::string> capsules;
};

/// Those that something loads. None when all the modules with the library belong to one package.
std::vector<HandleUser> handle_users(const Context& context, const ruleset::Library& library);
/// What carries objects between two modules; empty when nothing does.
std::string bridge(const HandleUser& one, const HandleUser& other);

}  // namespace linkclash::facts
