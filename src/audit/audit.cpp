// The pipeline: open, read, load, plan, simulate, inspect, grade, advise.
#include "linkclash/audit/audit.hpp"

#include "linkclash/advice/findings.hpp"
#include "linkclash/base/run.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/environment/targets.hpp"
#include "linkclash/scenario/plan.hpp"

namespace linkclash::audit {
namespace {

template <typename Step>
auto timed(const char* name, const Step& step) {
  const StageTimer timer(name);
  return step();
}

}  // namespace

Audit::Audit(Options options, binary::Reader reader, const manifest::Installation* installed)
    : options_(std::move(options)) {
  rules_ = timed("load rules", [&] { return ruleset::load_rules(options_.rule_folders); });
  subjects_ = open_subjects(options_, rules_, reader, installed);
}

void Audit::run(check::Checks checks) {
  for (const std::unique_ptr<Subject>& subject : subjects_) {
    subject->loads = std::make_unique<Loads>(*subject->binaries, options_, rules_);
    const facts::Context& context = subject->context();
    const auto scenarios = timed("plan", [&] { return scenario::plan(context, check::contests(context, checks)); });
    // A trial simulates one scenario, inspects the process and grades the hazards.
    subject->trials = std::make_unique<grade::Trials>(context, checks);
    timed("try scenarios", [&] {
      for (const scenario::Order& order : scenarios) subject->trials->of(order);
    });
    grade::Drafts findings = timed("advise", [&] { return advice::findings_with_orders(*subject->trials, scenarios); });
    grade::Drafts of_files = timed("check files", [&] { return grade::grade(context, check::audit(context, checks)); });
    std::ranges::move(of_files, std::back_inserter(findings));
    subject->findings = grade::one_for_each_cause(std::move(findings));
  }
}

}  // namespace linkclash::audit

linkclash::Report linkclash::scan(const Options& options) {
  const RunScope run;
  audit::Audit audit(options);
  audit.run();
  return audit.report();
}
