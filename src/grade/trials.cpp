#include "linkclash/grade/trials.hpp"

namespace linkclash::grade {

const Drafts& Trials::of(const scenario::Order& order) {
  if (const auto found = tried_.find(order); found != tried_.end()) return found->second;
  const process::Process process =
      order.size() == 1 ? context_.simulator.alone(*order.front()) : context_.simulator.run(order);
  check::Hazards hazards = check::inspect(context_, checks_, process);
  Drafts drafts = grade(context_, std::move(hazards));
  for (Draft& draft : drafts) draft.depends_on_process = true;
  return tried_.emplace(order, std::move(drafts)).first->second;
}

}  // namespace linkclash::grade
