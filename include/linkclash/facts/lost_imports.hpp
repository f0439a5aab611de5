// Internal. Python files that ask an overwritten extension module for what only their own build of it had.
#pragma once

#include <span>
#include <string>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct LostImport {
  std::string importer;
  std::string name;  ///< Empty when nothing was found.
};

/// A name that one of `loser`'s packages imports from the folder of `binaries`, and that no file there spells.
LostImport lost_import(const Context& context, const environment::Package& loser,
                       std::span<const std::string> binaries);

}  // namespace linkclash::facts
