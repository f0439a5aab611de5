#include "linkclash/advice/order.hpp"

#include <array>

#include "linkclash/base/text.hpp"
#include "precedence.hpp"

namespace linkclash::advice {
namespace {

using check::Draft;
using process::Entry;

struct Edge {
  std::size_t first = 0;
  std::size_t second = 0;
  Severity severity = Severity::warning;
  Constraint constraint;
};

/// The worst that goes wrong in `drafts` and not in `others`.
const Draft* worst_extra(const check::Drafts& drafts, const check::Drafts& others) {
  const Draft* worst = nullptr;
  for (const Draft& draft : drafts) {
    const bool is_shared = std::ranges::any_of(others, [&](const Draft& other) {
      return other.fingerprint == draft.fingerprint && other.severity > Severity::note;
    });
    if (is_shared || draft.severity == Severity::note) continue;
    if (worst == nullptr || draft.severity > worst->severity) worst = &draft;
  }
  return worst;
}

std::vector<Edge> find_edges(check::Checker& checker, process::Simulator& simulator,
                             const std::vector<const Entry*>& entries) {
  std::vector<Edge> edges;
  const auto inspect = [&](std::size_t first, std::size_t second) {
    return checker.inspect(simulator.run(std::array{entries[first], entries[second]}));
  };
  const auto forbid = [&](std::size_t early, std::size_t late, const Draft* harm) {
    if (harm == nullptr) return;
    edges.push_back(
        {late, early, harm->severity, {entries[late]->name, entries[early]->name, harm->rule, harm->message}});
  };
  for (std::size_t one = 0; one < entries.size(); ++one) {
    for (std::size_t other = one + 1; other < entries.size(); ++other) {
      const check::Drafts forward = inspect(one, other);
      const check::Drafts backward = inspect(other, one);
      forbid(one, other, worst_extra(forward, backward));
      forbid(other, one, worst_extra(backward, forward));
    }
  }
  return edges;
}

Sorted sort(std::size_t count, const std::vector<Edge>& edges) {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const Edge& edge : edges) pairs.emplace_back(edge.first, edge.second);
  return sort_by_precedence(count, pairs);
}

std::vector<Constraint> constraints_along(const std::vector<std::size_t>& cycle, const std::vector<Edge>& edges) {
  std::vector<Constraint> constraints;
  for (std::size_t step = 0; step < cycle.size(); ++step) {
    const auto edge = std::ranges::find_if(edges, [&](const Edge& candidate) {
      return candidate.first == cycle[step] && candidate.second == cycle[(step + 1) % cycle.size()];
    });
    constraints.push_back(edge->constraint);
  }
  return constraints;
}

std::vector<std::string> constrained_modules(check::Checker& checker) {
  std::vector<std::string> modules;
  for (const Draft& finding : checker.findings()) {
    for (const std::string& module : finding.bad_order) add_once(modules, module);
  }
  std::ranges::sort(modules);
  return modules;
}

}  // namespace

ImportOrder safe_order(check::Checker& checker, process::Simulator& simulator,
                       const std::vector<std::string>& modules) {
  std::vector<const Entry*> entries;
  for (const std::string& name : modules.empty() ? constrained_modules(checker) : modules) {
    entries.push_back(&simulator.entry_named(name));
  }

  std::vector<Edge> edges = find_edges(checker, simulator, entries);
  Sorted sorted = sort(entries.size(), edges);
  if (!sorted.cycle.empty()) {  // An order that only meets warnings is still better than none.
    std::erase_if(edges, [](const Edge& edge) { return edge.severity != Severity::error; });
    sorted = sort(entries.size(), edges);
  }

  ImportOrder result;
  for (const Edge& edge : edges) result.constraints.push_back(edge.constraint);
  result.cycle = constraints_along(sorted.cycle, edges);
  if (!result.cycle.empty()) return result;

  // Pairs do not show everything, so the whole order is run once more.
  std::vector<const Entry*> order;
  for (const std::size_t index : sorted.order) order.push_back(entries[index]);
  for (Draft& draft : checker.inspect(simulator.run(order))) {
    if (draft.severity == Severity::error) result.unavoidable.push_back(std::move(draft));
  }
  if (result.exists()) {
    for (const Entry* entry : order) result.modules.push_back(entry->name);
  }
  return result;
}

}  // namespace linkclash::advice
