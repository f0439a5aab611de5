// Site folders that lie in a project or an image, and that no interpreter has on its module path.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "assemble.hpp"

namespace linkclash::environment {

/// Those of `folders` that lie in no other, sorted. A package may bundle others, with their metadata.
std::vector<std::string> outermost(std::vector<std::string> folders);

/// Every file that the packages in these folders record: pip also installs into bin/ and lib/.
std::set<std::string> recorded_files(const source::Tree& tree, const std::vector<std::string>& site_folders);

/// The site folders of an image that hold native code and that none of `pythons` would search. Each is put in front
/// of the first of those that could import it, as PYTHONPATH would do, or else stands alone.
std::vector<Outline> unclaimed_in_image(const Outline& image, const std::vector<Outline>& pythons,
                                        const std::vector<std::string>& site_folders, const Options& options);

}  // namespace linkclash::environment
