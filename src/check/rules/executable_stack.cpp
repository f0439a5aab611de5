// A library asks for an executable stack. glibc used to change the running process's stacks to suit; from 2.41 it
// refuses to open the library.
#include "../load_failures.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/stack.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;

constexpr std::string_view complaint = "cannot enable executable stack as shared object requires";

bool wants_executable_stack(const File& file) {
  return file.object != nullptr && binary::wants_executable_stack(file.object->header());
}

std::string reason(const File& file) {
  return file.object->header().executable_stack ? "its PT_GNU_STACK header has the execute flag"
                                                : "has no PT_GNU_STACK header, which on x86 means the same";
}

Draft draft_for(const File& file, Severity severity) {
  Draft draft("executable-stack", severity, owner_identity(file, file));
  draft.message = concat(owner_name(file), " asks for an executable stack, which glibc 2.41 and later refuse");
  return draft;
}

class ExecutableStack : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (context().catalog.platform().loader != LoaderKind::glibc) return;
    for_each_failure(process, Failure::Kind::executable_stack, [&](const auto& opening, const Failure& failure) {
      drafts.push_back(report_refusal(opening, failure));
    });
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      if (!wants_executable_stack(process.file(index))) continue;
      // A process that starts with such a file has an executable stack from the outset, under any glibc.
      if (&process.opening_of(index) == process.openings().front().get()) return;
      drafts.push_back(report_risk(process, index));
    }
  }

 private:
  [[nodiscard]] Draft report_refusal(const process::Opening& opening, const Failure& failure) const {
    const File& file = *failing_file(failure);
    const bool is_optional = demand_of(context(), opening) == Demand::optional;
    const Severity if_optional = opening.guarded ? Severity::warning : Severity::note;
    Draft draft = draft_for(file, is_optional ? if_optional : Severity::error);
    draft.effect = effect_of(opening, complaint);
    show_failure(draft, context(), opening, failure, reason(file));
    return draft;
  }

  /// Either this system accepts the file, or the target does not show which system it will meet.
  [[nodiscard]] Draft report_risk(const process::Process& process, loader::Index index) const {
    const bool may_fail =
        !context().catalog.sees_system() && demand_of(context(), process.opening_of(index)) != Demand::optional;
    Draft draft = draft_for(process.file(index), may_fail ? Severity::warning : Severity::note);
    draft.effect = concat("on such a system the load fails: ", complaint);
    draft.show(process, index, reason(process.file(index)));
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> executable_stack(const Context& context) { return std::make_unique<ExecutableStack>(context); }

}  // namespace linkclash::check
