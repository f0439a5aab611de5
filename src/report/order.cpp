#include "linkclash/report/order.hpp"

#include "linkclash/report/formats.hpp"

namespace linkclash::report {
namespace {

void add_constraints(Page& page, const std::vector<advice::Constraint>& constraints) {
  std::vector<Row> rows;
  for (const advice::Constraint& constraint : constraints) {
    rows.push_back({{concat(constraint.first, " before ", constraint.second)},
                    {concat(constraint.rule, ": ", constraint.message), Tone::dim}});
  }
  page.table(rows, 2);
}

Json constraint_json(const advice::Constraint& constraint) {
  return Json::object({
      {"first", constraint.first},
      {"second", constraint.second},
      {"rule", constraint.rule},
      {"message", constraint.message},
  });
}

}  // namespace

std::string order_text(const advice::ImportOrder& order, const Unchecked& unchecked, const Style& style) {
  Page page(style);
  if (!order.exists()) {
    page.line("No import order is safe.", Tone::error);
    if (!order.cycle.empty()) add_constraints(page.gap().line("These cannot all hold:"), order.cycle);
    for (const Finding& finding : order.unavoidable) add_finding(page, finding);
    return page.text();
  }
  if (order.constraints.empty())
    page.line(concat("Any import order is safe", proviso(unchecked), '.'),
              unchecked.empty() ? Tone::good : Tone::strong);
  if (!order.modules.empty()) page.gap();
  for (const std::string& module : order.modules) page.line(concat("import ", module), Tone::strong);
  if (!order.constraints.empty()) add_constraints(page.gap().line("Because:"), order.constraints);
  return page.text();
}

std::string order_json(const advice::ImportOrder& order, const Unchecked& unchecked) {
  const Json json = document(unchecked, {
                                            {"exists", order.exists()},
                                            {"order", order.modules},
                                            {"constraints", Json::array(order.constraints, constraint_json)},
                                            {"cycle", Json::array(order.cycle, constraint_json)},
                                            {"unavoidable", Json::array(order.unavoidable, finding_json)},
                                        });
  return json.dump();
}

}  // namespace linkclash::report
