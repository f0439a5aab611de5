// One cause may show in many scenarios. Say that `jit` makes a library global which captures both `a` and `b`:
// [jit, a] and [jit, b] show it, and [a, jit] and [b, jit] do not. The finding then names all three packages, and its
// safe order is a, b, jit, once that whole order has been simulated. If [b, jit] showed it too, the finding says so.
#include "linkclash/advice/findings.hpp"

#include <limits>
#include <map>
#include <unordered_set>

#include "linkclash/advice/solver.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::advice {
namespace {

using grade::Draft;
using process::Entry;

/// One scenario's evidence of a cause.
struct Sighting {
  const Draft* draft = nullptr;
  Order bad;  ///< Empty when one entry is enough and no other prevents it, and for a note.
  std::optional<Order> safe;

  /// Higher is worse: by severity, then one that has an order to report, then one that no order cures.
  [[nodiscard]] auto rank() const { return std::tuple(draft->severity, !bad.empty(), !bad.empty() && !safe); }
};

std::optional<Sighting> sighting_of(const Solver& solver, const Order& scenario, const Draft& draft) {
  if (scenario.size() == 1 || draft.severity == Severity::note) return Sighting{&draft};
  const Order bad = solver.shortest(scenario, draft);
  if (bad.size() > 1) return Sighting{solver.shown_by(bad, draft, draft.severity), bad, solver.safe_order(bad, draft)};
  std::optional<Order> safe = scenario.size() == 2 ? solver.safe_order(scenario, draft) : std::nullopt;
  return safe ? std::optional(Sighting{&draft, scenario, std::move(safe)}) : std::nullopt;
}

bool is_pair(const Sighting& sighting) { return sighting.bad.size() == 2 && sighting.safe; }

bool is_of_library(const Order& order) { return has(order, Entry::Kind::library, &Entry::kind); }

/// Adds the entries of further pairs to the leading pair's orders, as far as the longer safe order holds. One entry
/// stands for a package where that is enough.
void widen(const Solver& solver, Sighting& leader, std::span<const Sighting> others) {
  Order early = {leader.bad.front()};
  Order late = {leader.bad.back()};
  const auto joined = [](Order first, const Order& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  const auto add_package = [](Order order, const Entry* entry) {
    if (!has(order, entry) && (entry->package == nullptr || !has(order, entry->package, &Entry::package)))
      order.push_back(entry);
    return order;
  };
  for (const Sighting& other : others) {
    if (is_of_library(other.bad) != is_of_library(leader.bad)) continue;
    if (!is_pair(other) || has(late, other.bad.front()) || has(early, other.bad.back())) continue;
    const Order more_early = add_package(early, other.bad.front());
    const Order more_late = add_package(late, other.bad.back());
    if (more_early.size() + more_late.size() == early.size() + late.size()) continue;
    if (!solver.is_safe(joined(more_late, more_early), *leader.draft)) continue;
    early = more_early;
    late = more_late;
  }
  leader.bad = joined(early, late);
  leader.safe = joined(late, early);
}

std::vector<std::string> names_of(std::span<const Entry* const> entries) {
  std::vector<std::string> names;
  for (const Entry* entry : entries) add_once(names, entry->name);
  return names;
}

/// "Import a and b before c"
std::string ordering_advice(const Order& bad, const Order& safe) {
  const auto culprit = std::ranges::find(safe, bad.front());
  const std::string_view verb = safe.front()->kind == Entry::Kind::library ? "Load " : "Import ";
  if (culprit == safe.begin()) return concat(verb, in_words(names_of(safe), safe.size()), " in that order");
  return concat(verb, in_words(names_of({safe.begin(), culprit})), " before ",
                in_words(names_of({culprit, safe.end()})));
}

/// The sighting to report: the worst, which comes first. But if no order cures that, and one cures the smallest pair
/// of the same packages, that pair leads, since every user of the two packages meets it.
const Sighting& leader_among(process::Simulator& simulator, std::span<const Sighting> sightings) {
  const auto size_of = [&](const Sighting& sighting) {
    if (sighting.bad.size() != 2) return std::numeric_limits<loader::Index>::max();
    return simulator.alone(*sighting.bad.front()).map().size() + simulator.alone(*sighting.bad.back()).map().size();
  };
  const Sighting& first = sightings.front();
  const Sighting& least = *std::ranges::min_element(sightings, {}, size_of);
  const auto is_of_first = [&](const Entry* entry) { return has(first.bad, entry->package, &Entry::package); };
  return !first.safe && is_pair(least) && std::ranges::all_of(least.bad, is_of_first) ? least : first;
}

/// Appends the items of the sightings' lists that the draft's own list lacks.
void unite(Draft& draft, std::span<const Sighting> sightings, std::vector<std::string> Finding::* list) {
  std::unordered_set<std::string> known((draft.*list).begin(), (draft.*list).end());
  for (const Sighting& sighting : sightings) {
    for (const std::string& item : sighting.draft->*list) {
      if (known.insert(item).second) (draft.*list).push_back(item);
    }
  }
}

Draft conclude(const Solver& solver, process::Simulator& simulator, std::vector<Sighting> sightings) {
  std::ranges::stable_sort(sightings, std::greater(), &Sighting::rank);
  const Sighting worst = sightings.front();
  std::erase_if(sightings, [&](const Sighting& other) { return other.draft->severity < worst.draft->severity; });
  Sighting leader = leader_among(simulator, sightings);
  Draft draft = *leader.draft;
  if (leader.safe && !worst.safe)
    draft.details.push_back({"but", concat("no order helps ", in_words(names_of(worst.bad)))});
  if (draft.severity != Severity::note) {
    unite(draft, sightings, &Finding::packages);
    unite(draft, sightings, &Finding::former_fingerprints);
  }
  if (leader.bad.empty() || (leader.bad.size() == 2 && leader.bad.front()->kind == Entry::Kind::program)) return draft;
  if (is_pair(leader)) widen(solver, leader, sightings);
  draft.entries = leader.bad;
  draft.bad_order = names_of(leader.bad);
  draft.every_order_fails = !leader.safe;
  // A deferred call is an entry with its module's name. If a name repeats, imports alone cannot give the order.
  if (!leader.safe || names_of(*leader.safe).size() < leader.safe->size()) return draft;
  // `safe_order` lists modules or libraries, never both. A mixed order appears only in the text of the fix.
  if (!is_of_library(*leader.safe) || !has(*leader.safe, Entry::Kind::module, &Entry::kind))
    draft.safe_order = names_of(*leader.safe);
  draft.fix = concat(ordering_advice(leader.bad, *leader.safe), ". Where you cannot, ", lower(draft.fix.substr(0, 1)),
                     draft.fix.substr(std::min<std::size_t>(1, draft.fix.size())));
  return draft;
}

}  // namespace

grade::Drafts findings_with_orders(grade::Trials& trials, std::span<const Order> scenarios) {
  const Solver solver([&](const Order& order) -> const grade::Drafts& { return trials.of(order); });
  std::vector<std::vector<Sighting>> causes;
  std::map<std::string, std::size_t> places;
  for (const Order& scenario : scenarios) {
    for (const Draft& draft : trials.of(scenario)) {
      const auto [place, is_new] = places.emplace(draft.fingerprint, causes.size());
      std::vector<Sighting>& seen = is_new ? causes.emplace_back() : causes[place->second];
      const auto is_as_bad = [&](const Sighting& known) { return known.draft->severity >= draft.severity; };
      // A longer scenario is there for what the shorter ones do not show.
      if ((scenario.size() > 2 || draft.severity == Severity::note) && std::ranges::any_of(seen, is_as_bad)) continue;
      if (std::optional<Sighting> sighting = sighting_of(solver, scenario, draft)) seen.push_back(std::move(*sighting));
    }
  }
  grade::Drafts drafts;
  for (std::vector<Sighting>& sightings : causes) {
    if (!sightings.empty()) drafts.push_back(conclude(solver, trials.context().simulator, std::move(sightings)));
  }
  return drafts;
}

}  // namespace linkclash::advice
