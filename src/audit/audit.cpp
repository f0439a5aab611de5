#include "linkclash/audit/audit.hpp"

#include <tuple>
#include <unordered_map>

#include "linkclash/base/run.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/check/user_source.hpp"
#include "linkclash/environment/targets.hpp"

namespace linkclash::audit {
namespace {

check::Drafts findings_of(Subject& subject, const Options& options) {
  if (options.sources.empty() || !subject.environment().python) return subject.checker().findings();
  const std::vector<const process::Entry*> scripts = subject.scripts();
  return check::findings_for_scripts(subject.context(), subject.checker(), scripts);
}

void add_origins(const environment::Environment& environment, check::Draft& draft) {
  std::vector<std::string> layers;
  for (const loader::File* file : draft.involved) {
    const std::optional<source::Origin> origin = environment.tree->origin(file->path);
    if (!origin || !file->in_target || has(layers, origin->layer)) continue;
    layers.push_back(origin->layer);
    draft.detail("layer",
                 concat(file->label, " came with ", origin->layer, origin->step.empty() ? "" : ": ", origin->step));
  }
}

bool concerns_named_wheel(const environment::Environment& environment, const Finding& finding) {
  return std::ranges::any_of(environment.packages, [&](const environment::Package& package) {
    return !package.archive.empty() && has(finding.packages, package.name);
  });
}

/// Gathers the findings of all environments. Sibling wheels, or two interpreters of an image, may share a cause.
class Collector {
 public:
  void add(const environment::Environment& environment, check::Draft draft) {
    draft.environment = environment.name;
    add_origins(environment, draft);
    if (draft.incomplete) {
      for (const std::string& file : draft.files) add_once(unread_, file);
    }
    const auto [place, is_new] = places_.emplace(draft.fingerprint, findings_.size());
    if (is_new) {
      const bool leads = concerns_named_wheel(environment, draft);
      findings_.emplace_back(leads, std::move(draft));
    } else {
      Finding& kept = findings_[place->second].second;
      const std::string other = draft.severity > kept.severity ? kept.environment : draft.environment;
      check::merge_into(kept, std::move(draft));
      kept.details.push_back({"also in", other});
    }
  }

  void finish(Report& report) {
    std::ranges::sort(findings_, [](const auto& left, const auto& right) {
      const Finding& a = left.second;
      const Finding& b = right.second;
      return std::tie(right.first, b.severity, a.rule, a.message, a.fingerprint) <
             std::tie(left.first, a.severity, b.rule, b.message, b.fingerprint);
    });
    for (auto& [leads, finding] : findings_) report.findings.push_back(std::move(finding));
    for (const std::string& file : source::truncated_files()) add_once(unread_, file);
    std::ranges::sort(unread_);
    report.unread = std::move(unread_);
  }

 private:
  std::vector<std::pair<bool, Finding>> findings_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<std::string> unread_;
};

}  // namespace

Audit::Audit(Options options, binary::Reader reader) : options_(std::move(options)) {
  {
    const StageTimer timer("load rules");
    rules_ = ruleset::load_rules(options_.rule_folders);
  }
  const StageTimer timer("open targets");
  for (environment::Environment& environment : environment::open_targets(options_)) {
    subjects_.push_back(std::make_unique<Subject>(std::move(environment), options_, rules_, reader));
  }
}

Report Audit::report() {
  Report report;
  Collector collector;
  for (const std::unique_ptr<Subject>& subject : subjects_) {
    report.environments.push_back(subject->summary());
    for (check::Draft& draft : findings_of(*subject, options_)) collector.add(subject->environment(), std::move(draft));
    for (Component& component : subject->inventory()) report.components.push_back(std::move(component));
  }
  collector.finish(report);
  return report;
}

}  // namespace linkclash::audit

linkclash::Report linkclash::scan(const Options& options) {
  const RunScope run;
  return audit::Audit(options).report();
}
