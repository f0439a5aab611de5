// Internal. What `triage` and `confirm` found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/diagnose/confirm.hpp"
#include "linkclash/diagnose/triage.hpp"
#include "linkclash/report/page.hpp"

namespace linkclash::report {

// `format` is text or json. `complete` is false when some of the target could not be read.
std::string render_triage(std::string_view format, const diagnose::Triage& triage, bool complete, const Style& style);
std::string render_confirmations(std::string_view format, const std::vector<diagnose::Confirmation>& confirmations,
                                 bool complete, const Style& style);

}  // namespace linkclash::report
