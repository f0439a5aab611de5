// Installs wheels and conda packages, in memory: alone, or over a Python that is there already.
#pragma once

#include <vector>

#include "assemble.hpp"
#include "bundles.hpp"

namespace linkclash::environment {

/// One outline for each group of each set, in an empty prefix that is the same on every machine.
std::vector<Outline> install_alone(const std::vector<BundleSet>& sets);

/// One outline for each Python and each group of the bundles that fit it; a Python that none fits stays as it is.
/// Throws Error when a distribution fits no Python at all.
std::vector<Outline> install_over(const std::vector<Outline>& pythons, const std::vector<BundleSet>& sets,
                                  const Options& options);

}  // namespace linkclash::environment
