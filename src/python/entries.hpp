// The modules through which users reach a package's native code.
#pragma once

#include <vector>

#include "machine/analyser.hpp"
#include "package_files.hpp"

namespace linkclash::python {

std::vector<const Module*> find_entries(Analyser& analyser, const PackageFiles& files);

}  // namespace linkclash::python
