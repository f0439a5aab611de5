#include "linkclash/scenario/contests.hpp"

namespace linkclash::scenario {

void Contests::between(const loader::File& one, const loader::File& other) {
  const auto ones = simulator_->entries_loading(one);
  const auto others = simulator_->entries_loading(other);
  if (!ones.empty() && !others.empty()) between(*ones.front(), *others.front());
}

void Contests::between(const process::Entry& one, const process::Entry& other) {
  if (&one != &other) pairs_.push_back({&one, &other});
}

void Contests::in_order(Order order) { orders_.push_back(std::move(order)); }

}  // namespace linkclash::scenario
