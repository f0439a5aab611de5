#include "linkclash/advice/solver.hpp"

#include <map>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/grade/table.hpp"
#include "precedence.hpp"

namespace linkclash::advice {
namespace {

using grade::Draft;
using process::Entry;

bool starts_program(const Order& order) { return !order.empty() && order.front()->kind == Entry::Kind::program; }

/// Each entry moved to the front, the last one first, with the rest forwards and backwards. Up to three entries, that
/// is every order.
std::vector<Order> reorderings(const Order& order) {
  const auto fixed = static_cast<std::ptrdiff_t>(starts_program(order));
  std::vector<Order> found;
  const auto add = [&](const Order& other) {
    if (other != order) add_once(found, other);
  };
  for (std::ptrdiff_t place = std::ssize(order) - 1; place >= fixed; --place) {
    Order other = order;
    std::rotate(other.begin() + fixed, other.begin() + place, other.begin() + place + 1);
    add(other);
    std::reverse(other.begin() + fixed + 1, other.end());
    add(other);
  }
  return found;
}

Sorted sort(const Order& entries, const std::vector<Precedence>& precedences) {
  std::unordered_map<const Entry*, std::size_t> places;
  for (std::size_t place = 0; place < entries.size(); ++place) places.emplace(entries[place], place);
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const Precedence& each : precedences) pairs.emplace_back(places.at(each.first), places.at(each.second));
  return sort_by_precedence(entries.size(), pairs);
}

/// Whether a proven failure at load has become a lesser, unproven finding. Such an order counts as a cure.
bool is_mere_doubt(const Draft& left, const Draft& harm) {
  if (left.severity >= harm.severity || !left.witness || !harm.witness) return false;
  const std::string_view proven = grade::to_string(check::Conflict::proven);
  return harm.witness->reach == grade::to_string(check::Reach::at_load) && harm.witness->conflict == proven &&
         left.witness->conflict != proven;
}

}  // namespace

/// One for each pair of entries, with its most severe harm.
class Solver::Precedences {
 public:
  /// Returns whether the pair is new, or its harm more severe than before.
  bool require(const Entry* first, const Entry* second, const Draft& harm) {
    const auto [place, is_new] = places_.try_emplace({first, second}, all_.size());
    if (!is_new && all_[place->second].harm.severity >= harm.severity) return false;
    (is_new ? all_.emplace_back() : all_[place->second]) = {first, second, harm};
    return true;
  }

  [[nodiscard]] const Precedence& between(const Entry* first, const Entry* second) const {
    return all_[places_.at({first, second})];
  }
  /// In the order that they were first required.
  [[nodiscard]] const std::vector<Precedence>& all() const { return all_; }

 private:
  std::vector<Precedence> all_;
  std::map<std::pair<const Entry*, const Entry*>, std::size_t> places_;
};

const Draft* Solver::shown_by(const Order& order, const Draft& harm, Severity least) const {
  const grade::Drafts& drafts = trial_(order);
  const auto found = std::ranges::find_if(
      drafts, [&](const Draft& draft) { return draft.severity >= least && draft.answers_to(harm.fingerprint); });
  return found != drafts.end() ? &*found : nullptr;
}

bool Solver::occurs_alone(const Order& order, const Draft& harm) const {
  return std::ranges::any_of(order,
                             [&](const Entry* entry) { return shown_by({entry}, harm, harm.severity) != nullptr; });
}

Order Solver::shortest(Order order, const Draft& harm) const {
  const auto shorten_to = [&](Order shorter) {
    if (!shorter.empty() && shown_by(shorter, harm, harm.severity) != nullptr) order = std::move(shorter);
  };
  // The entries that load its files are usually all that it takes.
  Order parties = order;
  std::erase_if(parties, [&](const Entry* entry) { return !has(harm.entries, entry); });
  shorten_to(std::move(parties));
  for (std::size_t place = order.size(); place-- > 0;) {
    Order without = order;
    without.erase(without.begin() + static_cast<std::ptrdiff_t>(place));
    shorten_to(std::move(without));
  }
  return order;
}

bool Solver::is_safe(const Order& order, const Draft& harm) const {
  const auto is_new = [&](const Draft& other) {
    return other.severity >= harm.severity && !occurs_alone(order, other);
  };
  const Draft* left = shown_by(order, harm, Severity::warning);
  const bool is_cured = left == nullptr || is_mere_doubt(*left, harm);
  return is_cured && std::ranges::none_of(trial_(order), is_new);
}

std::optional<Order> Solver::safe_order(const Order& bad, const Draft& harm) const {
  for (const Order& order : reorderings(bad)) {
    if (is_safe(order, harm)) return order;
  }
  return std::nullopt;
}

bool Solver::learn(const Order& order, Precedences& precedences) const {
  bool has_learnt = false;
  for (const Draft& harm : trial_(order)) {
    if (harm.severity == Severity::note) continue;
    // A pair is not shortened: even if one entry does the harm alone, the other may prevent it by coming first.
    const Order bad = order.size() == 2 ? order : shortest(order, harm);
    for (const Order& other : reorderings(bad)) {
      if (shown_by(other, harm, Severity::warning) != nullptr) continue;
      for (std::size_t place = 1; place < other.size(); ++place) {
        has_learnt = precedences.require(other[place - 1], other[place], harm) || has_learnt;
      }
      break;
    }
  }
  return has_learnt;
}

Arrangement Solver::arrange(const Order& entries, std::span<const Order> suspects) const {
  Precedences precedences;
  for (const Order& order : suspects) learn(order, precedences);
  if (entries.size() > 1 && !starts_program(entries)) learn({entries.rbegin(), entries.rend()}, precedences);
  Arrangement result;
  do {
    result = {.precedences = precedences.all()};
    Sorted sorted = sort(entries, result.precedences);
    if (!sorted.cycle.empty()) {  // An order that only meets warnings is still better than none.
      std::erase_if(result.precedences, [](const Precedence& each) { return each.harm.severity != Severity::error; });
      sorted = sort(entries, result.precedences);
    }
    for (std::size_t step = 0; step < sorted.cycle.size(); ++step) {
      const std::size_t next = sorted.cycle[(step + 1) % sorted.cycle.size()];
      result.cycle.push_back(precedences.between(entries[sorted.cycle[step]], entries[next]));
    }
    if (!result.cycle.empty()) return result;
    for (const std::size_t place : sorted.order) result.order.push_back(entries[place]);
  } while (learn(result.order, precedences));
  for (const Draft& draft : trial_(result.order)) {
    if (draft.severity == Severity::error) result.unavoidable.push_back(draft);
  }
  return result;
}

}  // namespace linkclash::advice
