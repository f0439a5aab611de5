// Reports, as gaps, what an environment holds that the audit cannot judge.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assemble.hpp"

namespace linkclash::environment {

/// Modules that are installed as .pyc alone: one gap for each package.
void note_bytecode(const std::vector<std::string>& files, Environment& environment);
/// A Python that is too new, a base installation that is missing, and a default target with no package of the user's.
void note_interpreter(const Outline& outline, Environment& environment, const Interpreter& python);

/// Whether a distribution is linkclash, or comes with every new environment.
bool is_tooling(std::string_view name);

}  // namespace linkclash::environment
