// Internal. The groups of test files that `isolate` found.
#pragma once

#include <string>
#include <string_view>

#include "linkclash/advice/isolation.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

/// `format` is text, json, pytest (a command line for each group) or matrix (for GitHub Actions).
std::string render_isolation(std::string_view format, const advice::Isolation& isolation, const Unchecked& unchecked,
                             const Style& style);

}  // namespace linkclash::report
