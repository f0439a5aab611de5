// Where a CI service shows each finding: it needs a file of the checkout, and a line.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "linkclash/report/formats.hpp"

namespace linkclash::report {

class Places {
 public:
  explicit Places(const Scan& scan) : scan_(scan) {}

  /// The finding's source line, or else the manifest's line for one of its packages, or else the manifest's first.
  /// The path is relative to the checkout.
  Location of(const Finding& finding);

 private:
  const Scan& scan_;
  /// By normalised package name. Read on first use.
  std::optional<std::unordered_map<std::string, int>> manifest_lines_;
};

}  // namespace linkclash::report
