#include "linkclash/policy/filter.hpp"

#include <array>
#include <ctime>

#include "breach.hpp"
#include "linkclash/base/error.hpp"
#include "matching.hpp"

namespace linkclash::policy {
namespace {

std::string folded(std::string_view name) { return replace_all(lower(trim(name)), "_", "-"); }

std::string unknown_rule(std::string_view name, const std::vector<std::string_view>& known) {
  const std::string nearest = ruleset::did_you_mean(name, known);
  return concat("unknown rule '", name, "'", nearest.empty() ? "; `linkclash rules` lists them" : nearest);
}

/// The ids that a rule, a family or "all" stands for.
std::vector<std::string> expand(const ruleset::RuleSet& rules, const Mention& mention) {
  const std::string name = folded(mention.name);
  std::vector<std::string> ids;
  std::vector<std::string_view> known;
  for (const ruleset::Rule& rule : rules.rules) {
    if (name == rule.id || name == rule.family || name == "all") ids.push_back(rule.id);
    known.insert(known.end(), {rule.id, rule.family});
  }
  if (ids.empty()) fail(mention.place, ": ", unknown_rule(mention.name, known));
  return ids;
}

/// A rule's own id beats its family, which beats "all".
int precision(const ruleset::RuleSet& rules, const Mention& mention) {
  const std::string name = folded(mention.name);
  return rules.find_rule(name) != nullptr ? 2 : name == "all" ? 0 : 1;
}

bool matches(const Ignore& ignore, const Finding& finding) {
  const auto any = [](const std::vector<std::string>& patterns, const std::vector<std::string>& items, auto matcher) {
    return patterns.empty() || std::ranges::any_of(items, [&](const auto& item) { return matcher(patterns, item); });
  };
  std::vector<std::string> files = finding.files;
  if (finding.location) files.push_back(finding.location->file);
  return any(ignore.packages, finding.packages, matches_package) && any(ignore.paths, files, matches_path) &&
         any(ignore.symbols, finding.symbols, matches_symbol) &&
         any(ignore.fingerprints, fingerprints_of(finding), matches_any);
}

std::string describe(const Ignore& ignore) {
  std::vector<std::string> parts;
  for (const Mention& rule : ignore.rules) parts.push_back(rule.name);
  for (const auto* list : {&ignore.packages, &ignore.paths, &ignore.symbols, &ignore.fingerprints}) {
    parts.insert(parts.end(), list->begin(), list->end());
  }
  return join(parts, ", ");
}

}  // namespace

Filter::Filter(const Config& config, const ruleset::RuleSet& rules, std::string today)
    : rules_(rules), today_(std::move(today)) {
  for (const ruleset::Rule& rule : rules.rules) {
    choices_[rule.id] = config.select.empty() ? Choice::selected : Choice::unselected;
  }
  for (int level = 0; level <= 2; ++level) {
    const auto at_level = [&](const Mention& mention) {
      return precision(rules, mention) == level ? expand(rules, mention) : std::vector<std::string>();
    };
    for (const Mention& mention : config.select) {
      for (const std::string& id : at_level(mention)) choices_[id] = Choice::selected;
    }
    for (const Mention& mention : config.disabled) {
      for (const std::string& id : at_level(mention)) choices_[id] = Choice::ignored;
    }
    for (const auto& [mention, severity] : config.severities) {
      for (const std::string& id : at_level(mention)) severities_[id] = severity;
    }
  }
  for (const Ignore& ignore : config.ignores) {
    Entry& entry = entries_.emplace_back(Entry{ignore});
    for (const Mention& mention : ignore.rules) {
      for (const std::string& id : expand(rules, mention)) entry.rules.push_back(id);
    }
  }
}

Filter::Choice Filter::choice(const std::string& rule) const {
  // A saved report may come from a release with other rules.
  const auto found = choices_.find(rule);
  return found == choices_.end() ? Choice::selected : found->second;
}

bool Filter::expired(const Entry& entry) const {
  return !entry.ignore.expires.empty() && entry.ignore.expires < today_;
}

void Filter::regrade(Finding& finding) const {
  const auto found = severities_.find(finding.rule);
  // A note says that the case at hand is harmless, which raising its rule does not change.
  const ruleset::Rule* rule = rules_.find_rule(finding.rule);
  const bool harmless = finding.severity == Severity::note && rule != nullptr && rule->severity != Severity::note;
  if (found != severities_.end() && !harmless) finding.severity = found->second;
}

bool Filter::ignores(const Finding& finding) {
  bool ignored = false;
  for (Entry& entry : entries_) {
    const bool of_rule = entry.rules.empty() || has(entry.rules, finding.rule);
    if (of_rule && !expired(entry) && matches(entry.ignore, finding)) ignored = entry.used = true;
  }
  return ignored;
}

void Filter::apply(Report& report) {
  std::vector<Finding> kept;
  std::vector<Finding> regraded;
  for (Finding& finding : report.findings) {
    const bool ignored = ignores(finding) || choice(finding.rule) == Choice::ignored;
    if (choice(finding.rule) == Choice::unselected) continue;
    const Severity usual = finding.severity;
    regrade(finding);
    if (ignored) {
      ++report.suppressed;
    } else {
      (finding.severity == usual ? kept : regraded).push_back(std::move(finding));
    }
  }
  report.findings = std::move(kept);
  insert_by_severity(report, std::move(regraded));
}

void Filter::report_stale_ignores(Report& report) const {
  // A scan never reports drift, so it cannot tell whether an ignore for that is in use.
  const auto could_match = [&](const std::string& id) {
    return choice(id) == Choice::selected && id != "component-drift";
  };
  std::vector<Finding> stale;
  for (const Entry& entry : entries_) {
    const bool unused = !entry.used && (entry.rules.empty() || std::ranges::any_of(entry.rules, could_match));
    const std::string rule = expired(entry) ? "expired-ignore" : "unused-ignore";
    if ((!expired(entry) && !unused) || choice(rule) != Choice::selected) continue;
    const std::string subject = describe(entry.ignore);
    Finding finding = finding_for(rules_, new_breach(rule, subject));
    finding.message = concat("the ignore for ", subject,
                             expired(entry) ? concat(" expired on ", entry.ignore.expires) : " matches no finding");
    finding.location = entry.ignore.where;
    if (!entry.ignore.reason.empty()) finding.details.push_back({"reason", entry.ignore.reason});
    regrade(finding);
    stale.push_back(std::move(finding));
  }
  insert_by_severity(report, std::move(stale));
}

void insert_by_severity(Report& report, std::vector<Finding> findings) {
  if (findings.empty()) return;
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  std::vector<Finding> merged;
  merged.reserve(report.findings.size() + findings.size());
  auto next = findings.begin();
  for (Finding& old : report.findings) {
    for (; next != findings.end() && next->severity > old.severity; ++next) merged.push_back(std::move(*next));
    merged.push_back(std::move(old));
  }
  std::move(next, findings.end(), std::back_inserter(merged));
  report.findings = std::move(merged);
}

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d", &local)};
}

const ruleset::Rule& rule_named(const ruleset::RuleSet& rules, std::string_view name) {
  if (const ruleset::Rule* rule = rules.find_rule(folded(name))) return *rule;
  std::vector<std::string_view> known;
  for (const ruleset::Rule& rule : rules.rules) known.emplace_back(rule.id);
  fail(unknown_rule(name, known));
}

}  // namespace linkclash::policy
