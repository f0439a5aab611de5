#include "verdicts.hpp"

#include <tuple>

#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using process::Entry;

// A cause that hits everyone names only a few of its victims.
constexpr std::size_t most_packages = 4;

Severity severity_in(const Drafts& drafts, const Draft& sought) {
  const auto found = std::ranges::find(drafts, sought.fingerprint, &Draft::fingerprint);
  return found != drafts.end() ? found->severity : Severity::note;
}

Draft capped(Draft draft, Severity ceiling) {
  if (draft.severity <= ceiling) return draft;
  draft.severity = ceiling;
  draft.confidence = std::min(draft.confidence, Confidence::medium);
  draft.detail("unsure", "the files do not show that any code loads all of these into one process");
  return draft;
}

/// One module for each package.
std::vector<std::string> names_of(const std::vector<const Entry*>& entries) {
  std::vector<std::string> names;
  std::vector<const environment::Package*> packages;
  for (const Entry* entry : entries) {
    if (entry->package != nullptr && has(packages, entry->package)) continue;
    packages.push_back(entry->package);
    add_once(names, entry->name);
  }
  return names;
}

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  for (const std::string& name : second) add_once(first, name);
  return first;
}

}  // namespace

void Verdicts::add_alone(const Entry& entry, const Drafts& drafts) {
  for (const Draft& draft : drafts) {
    alone_[&entry][draft.fingerprint] = draft.severity;
    consider({.draft = capped(draft, ceiling_of(entry)), .with_no_other = true});
  }
}

void Verdicts::add_pair(const Pair& pair, const Drafts& forward, const Drafts* backward) {
  add_order({pair.one, pair.other}, pair.ceiling, forward, backward);
  if (backward != nullptr) add_order({pair.other, pair.one}, pair.ceiling, *backward, &forward);
}

bool Verdicts::occurs_alone(Order order, const Draft& draft) const {
  return std::ranges::any_of(std::array{order.first, order.second}, [&](const Entry* entry) {
    const auto seen = alone_.find(entry);
    if (seen == alone_.end()) return false;
    const auto found = seen->second.find(draft.fingerprint);
    return found != seen->second.end() && found->second >= draft.severity;
  });
}

void Verdicts::add_order(Order order, Severity ceiling, const Drafts& drafts, const Drafts* reverse) {
  Severity worst_reversed = Severity::note;
  for (const Draft& draft : reverse != nullptr ? std::span(*reverse) : std::span<const Draft>()) {
    if (!occurs_alone(order, draft)) worst_reversed = std::max(worst_reversed, draft.severity);
  }
  for (const Draft& draft : drafts) {
    if (draft.severity > Severity::note && !occurs_alone(order, draft))
      clashing_.insert(std::minmax(order.first->package, order.second->package));
    Verdict verdict{.draft = capped(draft, ceiling)};
    const bool reverse_breaks = worst_reversed >= draft.severity;
    const Severity reversed = reverse != nullptr ? severity_in(*reverse, draft) : draft.severity;
    verdict.reverse_is_safe = draft.severity > Severity::note && reversed == Severity::note && !reverse_breaks;
    if (occurs_alone(order, draft) && !verdict.reverse_is_safe) continue;
    if (draft.severity > Severity::note && reverse != nullptr) {
      verdict.bad = {{order, draft.packages}};
      verdict.draft.every_order_fails = reverse_breaks || reversed >= draft.severity;
    }
    consider(std::move(verdict));
  }
}

void Verdicts::consider(Verdict verdict) {
  const auto found = verdicts_.find(verdict.draft.fingerprint);
  if (found == verdicts_.end()) {
    const std::string key = verdict.draft.fingerprint;
    verdicts_.emplace(key, std::move(verdict));
    return;
  }
  // Never advise an order when some pair has none; but an order that cures what one entry does alone is worth giving.
  const auto rank = [](const Verdict& of) {
    return std::tuple(of.draft.severity, !of.with_no_other, of.draft.every_order_fails);
  };
  Verdict& kept = found->second;
  if (rank(verdict) > rank(kept)) {
    kept = std::move(verdict);
  } else if (rank(verdict) == rank(kept) && kept.reverse_is_safe && verdict.reverse_is_safe) {
    kept.bad.push_back(verdict.bad.front());
  }
}

bool Verdicts::clashes(const Entry& entry, const std::vector<const Entry*>& others) const {
  return std::ranges::any_of(others, [&](const Entry* other) {
    return other != &entry && clashing_.contains(std::minmax(entry.package, other->package));
  });
}

Drafts Verdicts::take() {
  Drafts drafts;
  for (auto& [key, verdict] : verdicts_) {
    Draft& draft = drafts.emplace_back(std::move(verdict.draft));
    if (verdict.bad.empty()) continue;
    std::vector<const Entry*> early;
    std::vector<const Entry*> late;
    for (const auto& [order, packages] : verdict.bad) {
      const auto [first, second] = order;
      // The advice lists several entries in a row, so those must not have an order of their own to keep.
      if (has(late, first) || has(early, second) || clashes(*first, early) || clashes(*second, late)) continue;
      add_once(early, first);
      add_once(late, second);
      for (const std::string& package : packages) {
        if (draft.packages.size() < most_packages) add_once(draft.packages, package);
      }
    }
    draft.bad_order = joined(names_of(early), names_of(late));
    if (!verdict.reverse_is_safe) continue;
    draft.safe_order = joined(names_of(late), names_of(early));
    draft.fix = concat(late.front()->kind == Entry::Kind::library ? "Load " : "Import ", in_words(names_of(late)),
                       " before ", in_words(names_of(early)), ". Where you cannot, ", lower(draft.fix.substr(0, 1)),
                       draft.fix.substr(std::min<std::size_t>(1, draft.fix.size())));
  }
  return drafts;
}

}  // namespace linkclash::check
