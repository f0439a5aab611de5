#include "linkclash/check/checker.hpp"

#include <array>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/base/timings.hpp"
#include "verdicts.hpp"

namespace linkclash::check {
namespace {

void drop_explained(Drafts& drafts) {
  std::vector<std::string> explained;
  for (const Draft& draft : drafts) {
    const auto explains = [&draft](const Draft& other) {
      return has(draft.yields_to, other.rule) && other.severity >= draft.severity &&
             std::ranges::all_of(draft.involved, [&other](const loader::File* file) {
               return has(other.involved, file) ||
                      (file->package != nullptr && has(other.packages, file->package->name));
             });
    };
    if (!draft.yields_to.empty() && std::ranges::any_of(drafts, explains)) explained.push_back(draft.fingerprint);
  }
  std::erase_if(drafts, [&](const Draft& draft) { return has(explained, draft.fingerprint); });
}

}  // namespace

Checker::Checker(const Context& context) : context_(context), checks_(make_checks(context)) {}

const Drafts& Checker::findings() {
  if (findings_) return *findings_;
  Drafts drafts = simulate();
  for (const Draft& draft : drafts) simulated_.insert(draft.fingerprint);
  const StageTimer timer("check files");
  for (const auto& check : checks_) check->audit(drafts);
  return findings_.emplace(finish(std::move(drafts)));
}

Drafts Checker::inspect(const process::Process& process) {
  Drafts drafts;
  for (const auto& check : checks_) check->inspect(process, drafts);
  return finish(std::move(drafts));
}

Drafts Checker::simulate() {
  process::Simulator& simulator = context_.simulator;
  {
    const StageTimer timer("simulate imports");
    simulator.entries();
  }
  Verdicts verdicts;
  {
    const StageTimer timer("check imports");
    for (const process::Entry* entry : simulator.entries())
      verdicts.add_alone(*entry, inspect(simulator.alone(*entry)));
  }
  const StageTimer timer("check pairs");
  std::vector<Suspects> suspects;
  for (const auto& check : checks_) check->nominate(suspects);
  for (const Pair& pair : pairs_to_simulate(context_, suspects)) {
    const Drafts forward = inspect(simulator.run(std::array{pair.one, pair.other}));
    if (pair.one->kind == process::Entry::Kind::program) {
      verdicts.add_pair(pair, forward, nullptr);
    } else {
      const Drafts backward = inspect(simulator.run(std::array{pair.other, pair.one}));
      verdicts.add_pair(pair, forward, &backward);
    }
  }
  return verdicts.take();
}

Drafts Checker::finish(Drafts drafts) const {
  Drafts finished;
  std::unordered_map<std::string, std::size_t> places;
  for (Draft& draft : drafts) {
    draft.fingerprint = fingerprint(draft.rule, draft.cause);
    if (const ruleset::Rule* rule = context_.rules.find_rule(draft.rule)) {
      draft.severity = std::min(draft.severity, rule->severity);
      if (draft.fix.empty()) draft.fix = trim(rule->fix);
    }
    const auto [place, is_new] = places.emplace(draft.fingerprint, finished.size());
    if (is_new) {
      finished.push_back(std::move(draft));
      continue;
    }
    Draft& kept = finished[place->second];
    if (draft.severity > kept.severity) std::swap(kept, draft);
    for (const loader::File* file : draft.involved) add_once(kept.involved, file);
    kept.incomplete = kept.incomplete || draft.incomplete;
    merge_into(kept, std::move(draft));
  }
  drop_explained(finished);
  return finished;
}

}  // namespace linkclash::check
