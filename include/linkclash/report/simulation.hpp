// Internal. A simulated process, as `simulate` shows it.
#pragma once

#include <string>

#include "linkclash/facts/context.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

std::string simulation_text(const facts::Context& context, const process::Process& process, const Style& style);
std::string simulation_json(const facts::Context& context, const process::Process& process, const Unchecked& unchecked);

}  // namespace linkclash::report
