// Internal. What goes wrong when entries are taken in some order.
#pragma once

#include <map>

#include "linkclash/check/check.hpp"
#include "linkclash/grade/draft.hpp"

namespace linkclash::grade {

/// For one thread at a time.
class Trials {
 public:
  Trials(const facts::Context& context, check::Checks checks) : context_(context), checks_(checks) {}

  /// Simulates the order, inspects the process and grades the hazards. Each order is tried once.
  const Drafts& of(const scenario::Order& order);
  [[nodiscard]] const facts::Context& context() const { return context_; }

 private:
  const facts::Context& context_;
  check::Checks checks_;
  std::map<scenario::Order, Drafts> tried_;
};

}  // namespace linkclash::grade
