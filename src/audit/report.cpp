#include "report.hpp"

#include <tuple>

#include "linkclash/advice/user_source.hpp"
#include "linkclash/base/text.hpp"
#include "manifests.hpp"

namespace linkclash::audit {
namespace {

grade::Drafts findings_of(const Subject& subject, const Options& options) {
  if (options.sources.empty() || !subject.environment().python) return subject.findings;
  return advice::findings_for_scripts(*subject.trials, subject.findings, subject.loads->scripts);
}

void add_origins(const environment::Environment& environment, grade::Draft& draft) {
  std::vector<std::string> layers;
  for (const loader::File* file : draft.involved) {
    const std::optional<source::Origin> origin = environment.tree->origin(file->path);
    if (!origin || !file->in_target || has(layers, origin->layer)) continue;
    layers.push_back(origin->layer);
    draft.details.push_back(
        {"layer", concat(file->label, " came with ", origin->layer, origin->step.empty() ? "" : ": ", origin->step)});
  }
}

void add_versions(const environment::Environment& environment, Finding& finding) {
  for (const environment::Package& package : environment.packages) {
    if (!package.version.empty() && has(finding.packages, package.name))
      finding.versions.emplace(package.name, package.version);
  }
}

bool concerns_named_wheel(const environment::Environment& environment, const Finding& finding) {
  return std::ranges::any_of(environment.packages, [&](const environment::Package& package) {
    return !package.archive.empty() && has(finding.packages, package.name);
  });
}

}  // namespace

void ReportBuilder::add(const Subject& subject, const Options& options) {
  report_.environments.push_back(summary_of(subject));
  for (grade::Draft& draft : findings_of(subject, options)) add_finding(subject, std::move(draft));
  for (Component& component : components_of(subject)) {
    component.path = shown_path(subject.provenance, component.path);
    report_.components.push_back(std::move(component));
  }
}

void ReportBuilder::add_finding(const Subject& subject, grade::Draft draft) {
  const environment::Environment& environment = subject.environment();
  const std::string& focus = subject.provenance.focus;
  if (!focus.empty() && !draft.incomplete && !has(draft.packages, focus, normal_package_name)) return;
  point_at_manifest(subject.provenance, draft);
  draft.environment = environment.name;
  add_origins(environment, draft);
  add_versions(environment, draft);
  if (draft.incomplete) unread_.insert(draft.files.begin(), draft.files.end());
  const auto [place, is_new] = places_.emplace(draft.fingerprint, findings_.size());
  if (is_new) {
    const bool leads = concerns_named_wheel(environment, draft);
    findings_.emplace_back(leads, std::move(draft));
  } else {
    Finding& kept = findings_[place->second].second;
    const std::string other = draft.severity > kept.severity ? kept.environment : draft.environment;
    grade::merge_into(kept, std::move(draft));
    kept.details.push_back({"also in", other});
  }
}

Report ReportBuilder::finish() && {
  std::ranges::sort(findings_, [](const auto& left, const auto& right) {
    const Finding& a = left.second;
    const Finding& b = right.second;
    return std::tie(right.first, b.severity, a.rule, a.message, a.fingerprint) <
           std::tie(left.first, a.severity, b.rule, b.message, b.fingerprint);
  });
  for (auto& [leads, finding] : findings_) report_.findings.push_back(std::move(finding));
  for (const std::string& file : source::truncated_files()) unread_.insert(file);
  report_.unread.assign(unread_.begin(), unread_.end());
  return std::move(report_);
}

}  // namespace linkclash::audit
