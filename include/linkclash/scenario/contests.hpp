// Internal. Entries that share something contested, and so are worth simulating together.
#pragma once

#include <vector>

#include "linkclash/process/simulator.hpp"

namespace linkclash::scenario {

/// Entries in the order that one process takes them. A program can only come first.
using Order = std::vector<const process::Entry*>;

class Contests {
 public:
  explicit Contests(process::Simulator& simulator) : simulator_(&simulator) {}

  /// Two files that may harm each other, whichever is loaded first. One that nothing loads is ignored.
  void between(const loader::File& one, const loader::File& other);
  void between(const process::Entry& one, const process::Entry& other);
  /// One order of any length, for a clash that it may take all of them to cause.
  void in_order(Order order);

  [[nodiscard]] const std::vector<Order>& pairs() const { return pairs_; }
  [[nodiscard]] const std::vector<Order>& orders() const { return orders_; }

 private:
  process::Simulator* simulator_;
  std::vector<Order> pairs_;
  std::vector<Order> orders_;
};

}  // namespace linkclash::scenario
