// Internal. The one order solver: scan, order, isolate and --source all take their orders from it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "linkclash/grade/draft.hpp"
#include "linkclash/scenario/contests.hpp"

namespace linkclash::advice {

using scenario::Order;

/// `first` must come before `second`, or `harm` follows.
struct Precedence {
  const process::Entry* first = nullptr;
  const process::Entry* second = nullptr;
  grade::Draft harm;
};

struct Arrangement {
  Order order;  ///< Meaningless when there is a cycle.
  std::vector<Precedence> precedences;
  std::vector<Precedence> cycle;  ///< Those that cannot all hold.
  grade::Drafts unavoidable;      ///< The errors that `order` still meets.
};

/// It never guesses: every order that it gives has been simulated by its `Trial`.
class Solver {
 public:
  /// What goes wrong in an order. The result must outlive the solver.
  using Trial = std::function<const grade::Drafts&(const Order&)>;

  explicit Solver(Trial trial) : trial_(std::move(trial)) {}

  /// The draft with the cause of `harm` that `order` shows at severity `least` or above. Null when there is none.
  [[nodiscard]] const grade::Draft* shown_by(const Order& order, const grade::Draft& harm, Severity least) const;
  /// Drops each entry that the harm does not need.
  [[nodiscard]] Order shortest(Order order, const grade::Draft& harm) const;
  /// Whether an order is without the harm, and brings no other that is as bad.
  [[nodiscard]] bool is_safe(const Order& order, const grade::Draft& harm) const;
  /// The entries of `bad` in an order for which `is_safe` holds.
  [[nodiscard]] std::optional<Order> safe_order(const Order& bad, const grade::Draft& harm) const;
  /// Orders the entries against all harms together, and moves as few as it can. `suspects` are short orders of them
  /// that may go wrong; other harms are found by simulating all the entries together.
  [[nodiscard]] Arrangement arrange(const Order& entries, std::span<const Order> suspects) const;

 private:
  class Precedences;

  [[nodiscard]] bool occurs_alone(const Order& order, const grade::Draft& harm) const;
  /// Adds the precedences that avoid the harms of `order`. Returns whether any is new.
  bool learn(const Order& order, Precedences& precedences) const;

  Trial trial_;
};

}  // namespace linkclash::advice
