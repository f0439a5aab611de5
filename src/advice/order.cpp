#include "linkclash/advice/order.hpp"

#include <set>
#include <unordered_map>

#include "linkclash/advice/solver.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::advice {
namespace {

using grade::Draft;
using process::Entry;

std::vector<std::string> constrained_modules(const grade::Drafts& findings) {
  std::set<std::string> modules;
  for (const Draft& finding : findings) modules.insert(finding.bad_order.begin(), finding.bad_order.end());
  return {modules.begin(), modules.end()};
}

/// The pairs worth simulating, in both orders: one entry loads a finding's culprit, and the other any of its parties.
std::vector<Order> suspect_pairs(process::Simulator& simulator, const grade::Drafts& findings, const Order& entries) {
  std::unordered_map<std::string, std::set<std::size_t>> loaders;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const process::Process& process = simulator.alone(*entries[place]);
    if (entries[place]->package != nullptr) loaders[entries[place]->package->name].insert(place);
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      if (process.file(index).in_target) loaders[facts::owner_name(process.file(index))].insert(place);
    }
  }
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  for (const Draft& finding : findings) {
    if (finding.severity == Severity::note || !finding.depends_on_process) continue;
    std::vector<std::string> owners = finding.packages;
    for (const loader::File* file : finding.involved) owners.push_back(facts::owner_name(*file));
    if (owners.empty()) continue;
    const std::set<std::string> parties(owners.begin(), owners.end());
    // The culprit is named first.
    for (const std::size_t one : loaders[owners.front()]) {
      for (const std::string& owner : parties) {
        for (const std::size_t other : loaders[owner]) pairs.insert({{one, other}, {other, one}});
      }
    }
  }
  std::vector<Order> orders;
  for (const auto& [first, second] : pairs) {
    if (first != second && entries[second]->kind != Entry::Kind::program)
      orders.push_back({entries[first], entries[second]});
  }
  return orders;
}

std::vector<Constraint> constraints_of(const std::vector<Precedence>& precedences) {
  std::vector<Constraint> constraints;
  for (const auto& [first, second, harm] : precedences)
    constraints.push_back({first->name, second->name, harm.rule, harm.message});
  return constraints;
}

}  // namespace

ImportOrder safe_order(grade::Trials& trials, const grade::Drafts& findings, const std::vector<std::string>& modules) {
  process::Simulator& simulator = trials.context().simulator;
  Order entries;
  for (const std::string& name : modules.empty() ? constrained_modules(findings) : modules) {
    entries.push_back(&simulator.entry_named(name));
  }
  const Solver solver([&](const Order& order) -> const grade::Drafts& { return trials.of(order); });
  const Arrangement arrangement = solver.arrange(entries, suspect_pairs(simulator, findings, entries));
  ImportOrder result{.constraints = constraints_of(arrangement.precedences),
                     .cycle = constraints_of(arrangement.cycle),
                     .unavoidable = {arrangement.unavoidable.begin(), arrangement.unavoidable.end()}};
  for (const Entry* entry : result.exists() ? arrangement.order : Order()) result.modules.push_back(entry->name);
  return result;
}

}  // namespace linkclash::advice
