// Internal. Extension modules that Python never imports, because it finds another file of that name first.
#pragma once

#include <string>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::facts {

/// Two builds of one extension module in one folder, under different suffixes.
struct HiddenBuild {
  std::string winner;
  std::string loser;
  /// The Python files beside them are the loser's package's, and so meet a build that they were not written for.
  bool mismatched = false;
};

std::vector<HiddenBuild> hidden_builds(const environment::Environment& environment);

/// Whether two packages install some path with different contents.
bool overlap(const environment::Environment& environment, const environment::Package& one,
             const environment::Package& other);

}  // namespace linkclash::facts
