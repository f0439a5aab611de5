// Internal. The release of a known library that a build's objects were compiled against, and the one that they call.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// A header that states a library's version.
struct StatedVersion {
  const ruleset::Library* library = nullptr;
  std::string version;
  std::string header;
};

/// Where calls to the library end.
struct Callee {
  std::string version;
  std::string path;
  std::string_view how;  ///< "links" or "loads"
};

struct HeaderCall {
  const buildtree::Product* target = nullptr;
  std::string object;  ///< The object file that included the header.
  Name function;
  StatedVersion stated;
  Callee callee;
};

/// Those whose two versions are both known.
std::vector<HeaderCall> header_calls(const Context& context);

}  // namespace linkclash::facts
