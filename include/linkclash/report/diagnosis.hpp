// Internal. What `triage` and `confirm` found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/diagnose/confirm.hpp"
#include "linkclash/diagnose/triage.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

// `format` is text or json.
std::string render_triage(std::string_view format, const diagnose::Triage& triage, const Unchecked& unchecked,
                          const Style& style);
std::string render_confirmations(std::string_view format, const std::vector<diagnose::Confirmation>& confirmations,
                                 const Unchecked& unchecked, const Style& style);

}  // namespace linkclash::report
