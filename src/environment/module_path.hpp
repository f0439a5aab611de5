// Builds sys.path as Python's start-up does.
#pragma once

#include <string>

#include "assemble.hpp"

namespace linkclash::environment {

/// Adds --python-path, PYTHONPATH, the site folders and what their .pth files list, and reads the import hooks. An
/// entry may be a zip file, or lie in one. What cannot be read goes to the environment's problems.
void set_module_path(const Outline& outline, Environment& environment, Interpreter& python);

/// Shows each zip file on the module path as a folder, in the environment's tree.
void open_zipped_entries(const Outline& outline, Environment& environment, Interpreter& python);

/// Reads the module that a start-up line imports, if it is the hook of an editable install, and tells whether it is.
/// Throws Error when the hook or its records cannot be read.
bool read_import_hook(const source::Tree& tree, const std::string& file, Interpreter& python);

}  // namespace linkclash::environment
