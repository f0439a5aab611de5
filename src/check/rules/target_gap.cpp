// Says what was skipped or could not be followed while the target was opened and its modules were found.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using environment::Gap;

Hazard report(const environment::Environment& environment, const Gap& gap) {
  const bool is_skipped = gap.kind == Gap::Kind::skipped;
  const std::string file = environment.short_path(gap.path);
  Hazard hazard(is_skipped ? "unreadable-object" : "unresolved-load",
                gap.kind == Gap::Kind::unfollowed ? Conflict::none : Conflict::indicated, Reach::unknown,
                concat(file, ' ', gap.reason));
  hazard.message = concat(file, gap.line > 0 ? concat(':', gap.line) : "", ' ', gap.reason);
  hazard.effect = gap.kind == Gap::Kind::absent ? "the import fails, and what it would load was not audited"
                                                : "clashes that depend on it may be missing from this report";
  hazard.fix = gap.fix;
  hazard.incomplete = is_skipped;
  hazard.files.push_back(environment.tree->display(gap.path));
  if (gap.kind == Gap::Kind::absent) hazard.trigger = {Name(gap.path), gap.line};
  if (const environment::Package* package = environment.owner(gap.path)) hazard.blame(*package);
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  context.simulator.entries();  // Finding them analyses the modules.
  const std::vector<Gap> of_modules = context.modules != nullptr ? context.modules->gaps() : std::vector<Gap>();
  for (const auto* gaps : {&context.environment.gaps, &context.build.gaps, &of_modules}) {
    for (const Gap& gap : *gaps) hazards.push_back(report(context.environment, gap));
  }
}

}  // namespace

extern const Check target_gap = {.audit = audit};

}  // namespace linkclash::check
