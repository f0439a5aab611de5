// A Python for Windows: python.org's, conda's, or a virtual environment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

std::optional<Interpreter> windows_python_of_prefix(const source::Tree& tree, const std::string& prefix);

/// Makes these PE files the environment's binaries if it is for Windows. Elsewhere a package for Windows is a gap, and
/// a stray file, such as one of pip's launchers, is nothing.
void add_windows_files(const std::vector<std::string>& files, Environment& environment);

/// Fills in the version, where nothing else tells it, and the extension suffixes.
void set_windows_suffixes(const Environment& environment, Interpreter& python);

}  // namespace linkclash::environment
