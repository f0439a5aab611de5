// A third entry changes the outcome of two in one of three ways, and each has its longer orders:
//   - it changes what another makes global, by leaving RTLD_GLOBAL in force or by winning a library's name;
//   - it and another both take part of what a victim uses;
//   - it uses up something that all share, which is for a check to say.
#include "linkclash/scenario/plan.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/plug_in_hosts.hpp"
#include "sharing.hpp"

namespace linkclash::scenario {
namespace {

using facts::Context;
using loader::File;
using process::Entry;

bool is_global_in(const process::Process& process, const File& file) {
  const loader::Index index = process.map().index_of(file);
  return index != loader::none && process.map().is_global(index);
}

bool is_program(const Entry* entry) { return entry->kind == Entry::Kind::program; }

class Planner {
 public:
  explicit Planner(const Context& context) : context_(context), simulator_(context.simulator) {
    for (const Entry* entry : simulator_.entries()) places_.emplace(entry, places_.size());
  }

  std::vector<Order> plan(const Contests& contests) {
    for (const Entry* entry : simulator_.entries()) add({entry});
    for (const Order& pair : contests.pairs()) add_both_orders(pair.front(), pair.back());
    for (const auto& [one, other] : unique_sharers(context_)) add_both_orders(way_into(*one), way_into(*other));
    add_lasting_flags();
    const std::vector<Order> leads = with_length(2);
    add_global_captures();
    for (const Order& order : contests.orders()) add(order);
    add_new_captors(leads);
    add_joint_captors(contests);
    std::vector<Order> orders;
    for (const auto& [rank, order] : orders_) orders.push_back(order);
    return orders;
  }

 private:
  const Entry* way_into(const File& file) {
    const auto entries = simulator_.entries_loading(file);
    return entries.empty() ? nullptr : entries.front();
  }

  /// The first order to show a cause is the one that its finding names, so short and familiar ones lead.
  void add(const Order& order) {
    std::vector<std::size_t> rank = {order.size(), 0};
    for (const Entry* entry : order) {
      if (is_program(entry) && entry != order.front()) return;
      rank[1] += static_cast<std::size_t>(std::ranges::count(entry->name, '.')) + (entry->is_private() ? 2 : 0);
      rank.push_back(places_.at(entry));
    }
    orders_.emplace(std::move(rank), order);
  }

  [[nodiscard]] std::vector<Order> with_length(std::size_t length) const {
    std::vector<Order> found;
    for (const auto& [rank, order] : orders_) {
      if (order.size() == length) found.push_back(order);
    }
    return found;
  }

  bool can_meet(const Entry* one, const Entry* other) {
    if (one == nullptr || other == nullptr || one == other) return false;
    if (is_program(other)) std::swap(one, other);
    if (is_program(one))
      return other->kind == Entry::Kind::library && has(facts::hosts_of(context_, *other->file), one);
    const bool has_library = one->kind == Entry::Kind::library || other->kind == Entry::Kind::library;
    // A package's loose libraries are alternatives, and two files of one name are a library and its staged copy.
    return !has_library || one->package != other->package || (one->package == nullptr && one->name != other->name);
  }

  void add_both_orders(const Entry* one, const Entry* other) {
    if (!can_meet(one, other)) return;
    add({one, other});
    add({other, one});
  }

  /// The entries that make a file global on their own: the best one, and every program.
  std::vector<const Entry*> promoters_of(const File& file) {
    std::vector<const Entry*> found;
    if (is_global_in(simulator_.base(), file)) return found;
    for (const Entry* entry : simulator_.entries_loading(file)) {
      if ((found.empty() || (is_program(entry) && file.in_target)) && is_global_in(simulator_.alone(*entry), file))
        found.push_back(entry);
    }
    return found;
  }

  void add_global_captures() {
    std::vector<const File*> global;
    for (const File* file : context_.catalog.known()) {
      promoters_[file] = promoters_of(*file);
      if (!promoters_[file].empty()) global.push_back(file);
    }
    for (const auto& [captor, victim] : captures_by(context_, global)) {
      const Entry* entry = way_into(*victim);
      // What an entry loads itself has met the victim in that entry's own process.
      if (is_global_in(simulator_.alone(*entry), *captor) && facts::same_owner(*captor, *victim)) continue;
      for (const Entry* promoter : promoters_[captor]) {
        add_both_orders(promoter, entry);
        if (captor->in_target && can_meet(promoter, entry) && !is_global_in(simulator_.alone(*entry), *captor)) {
          add_once(captors_of_[places_.at(entry)], promoter);
        }
      }
    }
  }

  /// A module that leaves RTLD_GLOBAL in force changes how every later package loads.
  void add_lasting_flags() {
    std::set<const environment::Package*> done;
    for (const Entry* setter : simulator_.entries()) {
      if (!simulator_.alone(*setter).import_flags().global || !done.insert(setter->package).second) continue;
      for (const Entry* other : simulator_.entries()) {
        if (other->kind == Entry::Kind::module && !other->is_private()) add_both_orders(setter, other);
      }
    }
  }

  /// Follows each order that makes a file global, which none of its entries does alone, with that file's victims.
  void add_new_captors(const std::vector<Order>& leads) {
    std::unordered_map<const File*, const Order*> promotions;
    std::vector<const File*> global;
    for (const Order& lead : leads) {
      const process::Process& second = simulator_.alone(*lead.back());
      const bool can_promote = simulator_.alone(*lead.front()).import_flags().global ||
                               std::ranges::any_of(second.openings(), [](const auto& call) {
                                 return call->entry != nullptr && call->flags.global;
                               });
      if (!can_promote) continue;
      const process::Process process = simulator_.run(lead);
      for (loader::Index index = 0; index < process.map().size(); ++index) {
        const File& file = process.file(index);
        if (!file.in_target || !process.map().is_global(index) || !promoters_[&file].empty() ||
            is_global_in(simulator_.base(), file))
          continue;
        // One way to make it global shows what it does then.
        if (promotions.emplace(&file, &lead).second) global.push_back(&file);
      }
    }
    for (const auto& [captor, victim] : captures_by(context_, global)) {
      Order order = *promotions.at(captor);
      const Entry* entry = way_into(*victim);
      if (has(order, entry) || !can_meet(order.back(), entry)) continue;
      order.push_back(entry);
      add(order);
    }
  }

  /// All that can take something from one entry come before it, forwards and backwards.
  void add_joint_captors(const Contests& contests) {
    for (const Order& pair : contests.pairs()) {
      if (!can_meet(pair.front(), pair.back())) continue;
      add_once(captors_of_[places_.at(pair.front())], pair.back());
      add_once(captors_of_[places_.at(pair.back())], pair.front());
    }
    for (auto& [place, captors] : captors_of_) {
      const Entry* victim = simulator_.entries()[place];
      std::erase_if(captors, [&](const Entry* captor) {
        return is_program(captor) || captor->reach != process::Certainty::certain;
      });
      if (captors.size() < 2 || is_program(victim)) continue;
      std::ranges::sort(captors, {}, [this](const Entry* entry) { return places_.at(entry); });
      for (int turn = 0; turn < 2; ++turn) {
        Order order = captors;
        order.push_back(victim);
        add(order);
        std::ranges::reverse(captors);
      }
    }
  }

  const Context& context_;
  process::Simulator& simulator_;
  std::unordered_map<const Entry*, std::size_t> places_;
  std::map<std::vector<std::size_t>, Order> orders_;
  std::unordered_map<const File*, std::vector<const Entry*>> promoters_;
  std::map<std::size_t, Order> captors_of_;  ///< By the victim's place.
};

}  // namespace

std::vector<Order> plan(const Context& context, const Contests& contests) { return Planner(context).plan(contests); }

}  // namespace linkclash::scenario
