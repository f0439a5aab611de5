// Programs that link a Python's library are that Python's interpreter.
#pragma once

#include <memory>
#include <vector>

#include "linkclash/audit/subject.hpp"

namespace linkclash::audit {

/// For each program among the targets that embeds a Python among them: that environment, run by the program.
std::vector<environment::Environment> embedded_pythons(const std::vector<std::unique_ptr<Subject>>& subjects);

}  // namespace linkclash::audit
