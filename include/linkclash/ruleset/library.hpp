// Internal. One file of rules/libraries/: how to recognise a library, and what two copies of it do.
#pragma once

#include <string>
#include <vector>

namespace linkclash::ruleset {

/// Functions that share an object or a hidden state, so that a caller must get them all from one copy.
struct Family {
  std::string name;
  std::vector<std::string> symbols;  ///< Patterns.
};

struct Library {
  std::string name;
  std::vector<std::string> symbols;  ///< Patterns for the names that belong to it.
  std::vector<Family> families;
};

}  // namespace linkclash::ruleset
