// Internal. C++ symbols that are missing only because another file mangles a standard type differently.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct Twin {
  Name missing;
  Name defined;
  const loader::File* file = nullptr;  ///< The one that defines it.
  std::string_view what;               ///< "C++ standard libraries"
  std::string_view cure;               ///< The compiler's option that chooses.
};

/// The C++ functions that a file of the target calls, and that no known file defines.
const std::vector<Name>& undefined_everywhere(const Context& context, const loader::File& file);

/// The first twin of one of these symbols among the libraries that the object links.
std::optional<Twin> twin_of_other_abi(const Context& context, const loader::LinkMap& map, loader::Index object,
                                      std::span<const Name> symbols);

}  // namespace linkclash::facts
