#include "linkclash/policy/diff.hpp"

#include <map>
#include <set>

#include "breach.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/version.hpp"
#include "linkclash/policy/filter.hpp"
#include "matching.hpp"

namespace linkclash::policy {
namespace {

std::string owner_key(const Component& one) { return concat(one.name, ' ', normal_package_name(one.package)); }
std::string file_key(const Component& one) { return concat(owner_key(one), ' ', stable_file_name(one.path)); }
std::string exact_key(const Component& one) { return concat(file_key(one), ' ', one.version); }
std::string moved_key(const Component& one) { return concat(owner_key(one), ' ', one.version); }

/// Takes the components that have an equal key out of `removed` and `added`.
void pair_up(Difference& difference, std::string (*key_of)(const Component&)) {
  std::multimap<std::string, std::size_t> unpaired;
  for (std::size_t at = 0; at < difference.removed.size(); ++at) unpaired.emplace(key_of(difference.removed[at]), at);
  std::vector<Component> added;
  for (const Component& after : difference.added) {
    const auto match = unpaired.lower_bound(key_of(after));
    if (match == unpaired.end() || match->first != key_of(after)) {
      added.push_back(after);
      continue;
    }
    const Component& before = difference.removed[match->second];
    if (before.version != after.version) difference.changed.push_back({before, after});
    unpaired.erase(match);
  }
  std::vector<Component> removed;
  for (const auto& entry : unpaired) removed.push_back(difference.removed[entry.second]);
  difference.added = std::move(added);
  difference.removed = std::move(removed);
}

std::vector<Finding> drift(const std::vector<Change>& changes, const ruleset::RuleSet& rules) {
  std::map<std::string, Finding> by_cause;
  for (const auto& [before, after] : changes) {
    if (before.version.empty() || after.version.empty()) continue;
    const std::weak_ordering order = Version(before.version) <=> Version(after.version);
    if (std::is_eq(order)) continue;
    const std::string cause = concat(owner_key(after), ' ', before.version, ' ', after.version);
    const auto [entry, is_first] =
        by_cause.try_emplace(cause, finding_for(rules, new_breach("component-drift", cause)));
    Finding& finding = entry->second;
    add_once(finding.files, after.path);
    if (!is_first) continue;
    finding.message =
        concat(after.name, " in ", after.package.empty() ? base_name(after.path) : after.package,
               std::is_lt(order) ? " moved from " : " went back from ", before.version, " to ", after.version);
    if (!after.package.empty()) finding.packages = {after.package};
  }
  std::vector<Finding> findings;
  for (auto& entry : by_cause) findings.push_back(std::move(entry.second));
  return findings;
}

/// An upgrade that cures a clash was meant to move its package's libraries, so their drift is only a note.
void excuse_drift(std::vector<Finding>& drifts, const std::vector<Finding>& fixed) {
  std::set<std::string_view> cured;  // The empty name stands for files of no package.
  for (const Finding& finding : fixed) {
    if (finding.severity == Severity::note) continue;
    cured.insert(finding.packages.begin(), finding.packages.end());
    if (finding.packages.empty()) cured.emplace();
  }
  for (Finding& finding : drifts) {
    if (cured.contains(finding.packages.empty() ? std::string_view() : finding.packages.front()))
      finding.severity = Severity::note;
  }
}

/// Whether `later` replaces a finding of an earlier release of linkclash. Their severities cannot be compared.
bool succeeds(const Finding& later, const Finding& earlier) {
  return earlier.former_fingerprints.empty() && has(later.former_fingerprints, earlier.fingerprint);
}

}  // namespace

std::vector<Finding> new_findings(const std::vector<Finding>& findings, const std::vector<Finding>& known) {
  std::map<std::string, std::vector<const Finding*>> by_fingerprint;
  for (const Finding& old : known) {
    for (const std::string& fingerprint : fingerprints_of(old)) by_fingerprint[fingerprint].push_back(&old);
  }
  std::vector<Finding> result;
  for (const Finding& finding : findings) {
    const auto covers = [&](const Finding* old) {
      return old->severity >= finding.severity || succeeds(finding, *old) || succeeds(*old, finding);
    };
    const auto is_known = [&](const std::string& print) { return std::ranges::any_of(by_fingerprint[print], covers); };
    if (std::ranges::none_of(fingerprints_of(finding), is_known)) result.push_back(finding);
  }
  return result;
}

Difference compare(const Report& before, const Report& after, const ruleset::RuleSet& rules) {
  Difference difference{after, new_findings(before.findings, after.findings), after.components, before.components};
  // From the surest match to the loosest, so that a copy which stayed is never taken for one that changed.
  for (const auto key_of : {exact_key, file_key, moved_key, owner_key}) pair_up(difference, key_of);

  Report& report = difference.report;
  report.findings = new_findings(after.findings, before.findings);
  std::vector<Finding> drifts = drift(difference.changed, rules);
  excuse_drift(drifts, difference.fixed);
  insert_by_severity(report, std::move(drifts));
  std::set<std::string_view> unread(after.unread.begin(), after.unread.end());
  for (const std::string& path : before.unread) {
    if (unread.insert(path).second) report.unread.push_back(path);
  }
  return difference;
}

}  // namespace linkclash::policy
