// Internal. A safe import order, or why there is none.
#pragma once

#include <string>

#include "linkclash/advice/order.hpp"
#include "linkclash/report/page.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

std::string order_text(const advice::ImportOrder& order, const Unchecked& unchecked, const Style& style);
std::string order_json(const advice::ImportOrder& order, const Unchecked& unchecked);

}  // namespace linkclash::report
