// Compares what the checks saw in many processes, and makes of it one finding for each cause, with its orders.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "pairs.hpp"

namespace linkclash::check {

class Verdicts {
 public:
  /// Every entry comes before any pair.
  void add_alone(const process::Entry& entry, const Drafts& drafts);
  /// `backward` is null when the pair has only one order.
  void add_pair(const Pair& pair, const Drafts& forward, const Drafts* backward);
  Drafts take();

 private:
  using Order = std::pair<const process::Entry*, const process::Entry*>;

  struct Occurrence {
    Order order;
    std::vector<std::string> packages;
  };

  struct Verdict {
    Draft draft;
    bool with_no_other = false;  ///< One entry is enough to cause it.
    std::vector<Occurrence> bad;
    bool reverse_is_safe = false;  ///< For each of `bad`.
  };

  void add_order(Order order, Severity ceiling, const Drafts& drafts, const Drafts* reverse);
  void consider(Verdict verdict);
  [[nodiscard]] bool occurs_alone(Order order, const Draft& draft) const;
  [[nodiscard]] bool clashes(const process::Entry& entry, const std::vector<const process::Entry*>& others) const;

  std::unordered_map<const process::Entry*, std::map<std::string, Severity>> alone_;
  std::set<std::pair<const environment::Package*, const environment::Package*>> clashing_;
  std::map<std::string, Verdict> verdicts_;
};

}  // namespace linkclash::check
