// What an environment holds that the audit cannot judge, and says so of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assemble.hpp"

namespace linkclash::environment {

/// Follows a file's name, or "it".
/// Modules that are installed as .pyc alone: one gap for each package.
void note_bytecode(const std::vector<std::string>& files, Environment& environment);
/// A Python that is newer than any we know, site folders that it leaves out, and an unnamed target that is empty.
void note_interpreter(const Outline& outline, Environment& environment, const Interpreter& python);

/// Whether a distribution is linkclash, or comes with every new environment.
bool is_tooling(std::string_view name);

}  // namespace linkclash::environment
