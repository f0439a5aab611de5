// One cause is one finding: what users must act on once is reported once.
#include <map>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/grade/draft.hpp"

namespace linkclash::grade {
namespace {

void take_in(Draft& kept, Draft other) {
  for (const loader::File* file : other.involved) add_once(kept.involved, file);
  kept.incomplete = kept.incomplete || other.incomplete;
  merge_into(kept, std::move(other));
}

Drafts merge_equal_causes(Drafts drafts) {
  Drafts merged;
  std::unordered_map<std::string, std::size_t> places;
  for (Draft& draft : drafts) {
    const auto [place, is_new] = places.emplace(draft.fingerprint, merged.size());
    if (is_new) {
      merged.push_back(std::move(draft));
      continue;
    }
    Draft& kept = merged[place->second];
    if (draft.severity > kept.severity) std::swap(kept, draft);
    take_in(kept, std::move(draft));
  }
  return merged;
}

bool explains(const Draft& better, const Draft& draft) {
  return has(draft.yields_to, better.rule) && better.severity >= draft.severity &&
         (better.rule != draft.rule || better.depends_on_process != draft.depends_on_process) &&
         std::ranges::all_of(draft.involved, [&](const loader::File* file) {
           return has(better.involved, file) || (file->package != nullptr && has(better.packages, file->package->name));
         });
}

bool is_root_of(const Draft& root, const Draft& draft) {
  return has(draft.follows_from, root.rule) && root.severity > Severity::note && draft.severity > Severity::note &&
         std::ranges::any_of(draft.files, [&](const std::string& file) { return has(root.files, file); });
}

std::vector<const environment::Package*> packages_in_order(const Draft& draft) {
  std::vector<const environment::Package*> packages;
  for (const process::Entry* entry : draft.entries) add_once(packages, entry->package);
  return packages;
}

/// Two packages that share a library share all its parts: each of Qt's files collides, and one remedy cures them all.
/// Clashes that want opposite orders stay apart.
bool is_same_clash(const Draft& leader, const Draft& draft) {
  if (leader.rule != draft.rule || draft.severity == Severity::note || leader.severity < draft.severity) return false;
  // One file that lacks several libraries fails once.
  if (draft.packages.size() == 1 && leader.packages == draft.packages && !draft.files.empty() &&
      leader.files == draft.files && draft.rule == "missing-library")
    return true;
  // A milder clash that needs a plug-in joins a more severe one between the same packages.
  const auto is_named = [&](const std::string& package) { return has(leader.packages, package); };
  if (leader.severity > draft.severity && draft.packages.size() > 1 && std::ranges::all_of(draft.packages, is_named) &&
      has(draft.entries, process::Entry::Kind::library, &process::Entry::kind))
    return true;
  const bool has_two_sides =
      draft.packages.size() > 1 || (!draft.packages.empty() && !draft.bad_order.empty() && !leader.bad_order.empty());
  if (!has_two_sides || !std::ranges::is_permutation(leader.packages, draft.packages)) return false;
  return leader.every_order_fails || draft.every_order_fails || packages_in_order(leader) == packages_in_order(draft);
}

void absorb(Draft& leader, Draft draft) {
  if (is_root_of(leader, draft)) {
    leader.details.push_back({"so", concat(draft.message, "; ", draft.effect)});
    if (draft.severity > leader.severity)
      std::tie(leader.severity, leader.witness) = std::tie(draft.severity, draft.witness);
  } else if (leader.rule == draft.rule && draft.severity > Severity::note) {
    const bool is_left = draft.every_order_fails && !leader.safe_order.empty();
    const Detail also{"also",
                      is_left ? concat(draft.message, "; no order helps ", in_words(draft.bad_order)) : draft.message};
    if (!has(leader.details, also.text, &Detail::text)) leader.details.push_back(also);
  }
  draft.severity = leader.severity;
  take_in(leader, std::move(draft));
}

}  // namespace

bool Draft::answers_to(std::string_view print) const { return fingerprint == print || has(former_fingerprints, print); }

Drafts one_for_each_cause(Drafts drafts) {
  drafts = merge_equal_causes(std::move(drafts));
  std::map<std::string_view, std::vector<std::size_t>> by_rule;
  for (std::size_t place = 0; place < drafts.size(); ++place) by_rule[drafts[place].rule].push_back(place);
  std::vector<bool> is_absorbed(drafts.size());
  // Of two that would each take in the other, the earlier is kept.
  for (std::size_t place = drafts.size(); place-- > 0;) {
    Draft& draft = drafts[place];
    std::vector<std::string_view> rules = draft.follows_from;
    rules.insert(rules.end(), draft.yields_to.begin(), draft.yields_to.end());
    if (draft.severity > Severity::note) rules.emplace_back(draft.rule);
    for (const std::string_view rule : rules) {
      const auto leads = [&](std::size_t other) {
        const Draft& leader = drafts[other];
        return other != place && !is_absorbed[other] &&
               (is_root_of(leader, draft) || explains(leader, draft) || is_same_clash(leader, draft));
      };
      const auto candidates = by_rule.find(rule);
      if (candidates == by_rule.end()) continue;
      const auto leader = std::ranges::find_if(candidates->second, leads);
      if (leader == candidates->second.end()) continue;
      absorb(drafts[*leader], draft);  // A copy, since `by_rule` views the draft's rule.
      is_absorbed[place] = true;
      break;
    }
  }
  Drafts kept;
  for (std::size_t place = 0; place < drafts.size(); ++place) {
    if (!is_absorbed[place]) kept.push_back(std::move(drafts[place]));
  }
  return kept;
}

void merge_into(Finding& kept, Finding other) {
  if (other.severity > kept.severity) std::swap(kept, other);
  for (const std::string& file : other.files) add_once(kept.files, file);
  for (const std::string& package : other.packages) add_once(kept.packages, package);
  for (const std::string& print : other.former_fingerprints) add_once(kept.former_fingerprints, print);
  kept.versions.merge(other.versions);
}

}  // namespace linkclash::grade
