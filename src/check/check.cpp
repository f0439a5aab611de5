#include "linkclash/check/check.hpp"

#include <algorithm>
#include <tuple>

namespace linkclash::check {
namespace {

/// Hazards with one cause come from one check, so a stable sort makes the result independent of the checks' order.
Hazards by_cause(Hazards hazards) {
  std::ranges::stable_sort(hazards, {}, [](const Hazard& hazard) { return std::tie(hazard.rule, hazard.cause); });
  return hazards;
}

}  // namespace

Hazards audit(const Context& context, Checks checks) {
  Hazards hazards;
  for (const Check* check : checks) {
    if (check->audit != nullptr) check->audit(context, hazards);
  }
  return by_cause(std::move(hazards));
}

Contests contests(const Context& context, Checks checks) {
  Contests found(context.simulator);
  for (const Check* check : checks) {
    if (check->contest != nullptr) check->contest(context, found);
  }
  return found;
}

Hazards inspect(const Context& context, Checks checks, const process::Process& process) {
  Hazards hazards;
  for (const Check* check : checks) {
    if (check->inspect != nullptr) check->inspect(context, process, hazards);
  }
  return by_cause(std::move(hazards));
}

}  // namespace linkclash::check
