// The pipeline: open, read, load, plan, simulate, inspect, grade, advise.
#include "linkclash/audit/audit.hpp"

#include "linkclash/advice/findings.hpp"
#include "linkclash/base/run.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/scenario/plan.hpp"
#include "report.hpp"

namespace linkclash::audit {
namespace {

template <typename Step>
auto timed(const char* name, const Step& step) {
  const StageTimer timer(name);
  return step();
}

}  // namespace

Audit::Audit(Options options, binary::Reader reader, const manifest::Installation* installed)
    : options_(std::move(options)), reader_(reader), installed_(installed) {
  rules_ = timed("load rules", [&] { return ruleset::load_rules(options_.rule_folders); });
}

void Audit::examine(Subject& subject, check::Checks checks) const {
  subject.loads = std::make_unique<Loads>(*subject.binaries, options_, rules_);
  const facts::Context& context = subject.context();
  const auto scenarios = timed("plan", [&] { return scenario::plan(context, check::contests(context, checks)); });
  // A trial simulates one scenario, inspects the process and grades the hazards.
  subject.trials = std::make_unique<grade::Trials>(context, checks);
  timed("try scenarios", [&] {
    for (const scenario::Order& order : scenarios) subject.trials->of(order);
  });
  grade::Drafts findings = timed("advise", [&] { return advice::findings_with_orders(*subject.trials, scenarios); });
  grade::Drafts of_files = timed("check files", [&] { return grade::grade(context, check::audit(context, checks)); });
  std::ranges::move(of_files, std::back_inserter(findings));
  subject.findings = grade::one_for_each_cause(std::move(findings));
}

void Audit::run(check::Checks checks) {
  open_each(options_, rules_, reader_, installed_, [&](std::unique_ptr<Subject> subject, bool /*is_last*/) {
    examine(*subjects_.emplace_back(std::move(subject)), checks);
  });
}

Report Audit::run_singly(const std::function<void(const Subject&)>& visit) {
  ReportBuilder builder;
  open_each(options_, rules_, reader_, installed_, [&](std::unique_ptr<Subject> subject, bool is_last) {
    examine(*subject, check::all_checks());
    builder.add(*subject, options_);
    visit(*subject);
    if (is_last) last_ = std::move(subject);
  });
  return std::move(builder).finish();
}

Report Audit::report() const {
  ReportBuilder builder;
  for (const std::unique_ptr<Subject>& subject : subjects_) builder.add(*subject, options_);
  return std::move(builder).finish();
}

}  // namespace linkclash::audit

linkclash::Report linkclash::scan(const Options& options) {
  const RunScope run;
  return audit::Audit(options).run_singly([](const audit::Subject&) {});
}
