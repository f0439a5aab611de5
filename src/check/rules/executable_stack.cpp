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

Hazard hazard_for(const File& file, Reach reach) {
  Hazard hazard("executable-stack", Conflict::proven, reach, facts::owner_identity(file, file));
  hazard.message = concat(facts::owner_name(file), " asks for an executable stack, which glibc 2.41 and later refuse");
  return hazard;
}

Hazard report_refusal(const Context& context, const process::Opening& opening, const Failure& failure) {
  const File& file = *failing_file(failure);
  const bool is_optional = demand_of(context, opening) == Demand::optional;
  // Code that catches the failure still loses the library.
  Hazard hazard = hazard_for(file, is_optional ? Reach::unknown : Reach::at_load);
  if (is_optional && !opening.guarded) hazard.excuse = Excuse::optional;
  hazard.effect = effect_of(opening, complaint);
  show_failure(hazard, context, opening, failure, reason(file));
  return hazard;
}

/// Either this system accepts the file, or the target does not show which system it will meet.
Hazard report_risk(const Context& context, const process::Process& process, loader::Index index) {
  Hazard hazard = hazard_for(process.file(index), Reach::unknown);
  hazard.is_assumed = !context.catalog.sees_system();
  if (!hazard.is_assumed) hazard.conflict = Conflict::none;
  const process::Opening& opening = process.opening_of(index);
  if (demand_of(context, opening) == Demand::optional)
    hazard.excuse = opening.guarded ? Excuse::caught : Excuse::optional;
  hazard.effect = concat("on such a system the load fails: ", complaint);
  hazard.show(process, index, reason(process.file(index)));
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!context.loader.guards_stack) return;
  for_each_failure(process, Failure::Kind::executable_stack, [&](const auto& opening, const Failure& failure) {
    hazards.push_back(report_refusal(context, opening, failure));
  });
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    if (!wants_executable_stack(process.file(index))) continue;
    // A process that starts with such a file has an executable stack from the outset, under any glibc.
    if (&process.opening_of(index) == process.openings().front().get()) return;
    hazards.push_back(report_risk(context, process, index));
  }
}

}  // namespace

extern const Check executable_stack = {.inspect = inspect};

}  // namespace linkclash::check
