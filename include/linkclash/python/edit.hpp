// Internal. Adds imports to the user's own source, and leaves every other byte as it is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkclash::python {

struct Insertion {
  int line = 0;  ///< The new lines go before this one.
  std::vector<std::string> lines;
  std::string line_end;
};

/// Where to import `modules` so that they come before all that `line` runs: at the top level, above its statement.
/// Throws Error when the source cannot be parsed.
Insertion import_before(std::string_view text, int line, const std::vector<std::string>& modules,
                        std::string_view reason);

std::string with_insertion(std::string_view text, const Insertion& insertion);

}  // namespace linkclash::python
