// Says what was skipped or could not be followed while the target was opened and its modules were found.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using environment::Gap;

Draft report(const environment::Environment& environment, const Gap& gap) {
  const bool is_skipped = gap.kind == Gap::Kind::skipped;
  const std::string file = environment.short_path(gap.path);
  Draft draft(is_skipped ? "unreadable-object" : "unresolved-load",
              gap.kind == Gap::Kind::unfollowed ? Severity::note : Severity::warning, concat(file, ' ', gap.reason));
  draft.message = concat(file, gap.line > 0 ? concat(':', gap.line) : "", ' ', gap.reason);
  draft.effect = gap.kind == Gap::Kind::absent ? "the import fails, and what it would load was not audited"
                                               : "clashes that depend on it may be missing from this report";
  draft.fix = gap.fix;
  draft.incomplete = is_skipped;
  draft.files.push_back(environment.tree->display(gap.path));
  if (gap.kind == Gap::Kind::absent) draft.location = {draft.files.front(), gap.line};
  if (const environment::Package* package = environment.owner(gap.path)) draft.blame(*package);
  return draft;
}

class TargetGap : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    const std::vector<Gap> of_modules = context().modules != nullptr ? context().modules->gaps() : std::vector<Gap>();
    for (const auto* gaps : {&context().environment.gaps, &context().build.gaps, &of_modules}) {
      for (const Gap& gap : *gaps) drafts.push_back(report(context().environment, gap));
    }
  }
};

}  // namespace

std::unique_ptr<Check> target_gap(const Context& context) { return std::make_unique<TargetGap>(context); }

}  // namespace linkclash::check
