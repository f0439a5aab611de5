// Each unwinder has its own layout of the context that it hands to a personality routine, which passes it back to
// whichever library its references are bound to. glibc ends a thread with libgcc_s, which it opens by name.
#include <algorithm>

#include "linkclash/base/path.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

/// The binding of one of the unwinder's calls to a file that is not the system's unwinder, though that is in scope too.
std::optional<std::pair<Index, loader::Binding>> diverted_call(const process::Process& process,
                                                               const ruleset::Unwinder& unwinder) {
  const loader::LinkMap& map = process.map();
  for (Index index = 0; index < map.size(); ++index) {
    // Only the personality routine is handed a context.
    const File& file = process.file(index);
    if (file.object == nullptr || !file.object->defines(unwinder.personality)) continue;
    for (const loader::Binding& binding : map.contested(index)) {
      if (!binding.reference->defined && has(unwinder.calls, binding.reference->name) &&
          stable_file_name(process.file(binding.to).path) != unwinder.library)
        return std::pair(index, binding);
    }
  }
  return std::nullopt;
}

void judge(const Context& context, const process::Process& process, const ruleset::Unwinder& unwinder,
           Hazards& hazards) {
  const auto diverted = diverted_call(process, unwinder);
  if (!diverted) return;
  const auto& [runtime, binding] = *diverted;
  const File& other = process.file(binding.to);
  Hazard hazard("abi-mismatch", Conflict::indicated, Reach::never, concat("unwinder ", facts::identity(other)));
  hazard.message =
      concat(other.label, " takes the C++ runtime's calls of ", unwinder.library, ", so there are two unwinders");
  hazard.effect = "a thread that exits or is cancelled crashes, or skips its destructors";
  hazard.fix = concat("Link ", unwinder.library, " before ", base_name(other.path),
                      ", or use a build of it without C++ exception support.");
  hazard.difference = concat("threads are unwound by ", unwinder.library, ", and ", process.file(runtime).label,
                             " reads their frames with ", other.label);
  for (Index index = 0; index < process.map().size() && hazard.reach == Reach::never; ++index) {
    const File& file = process.file(index);
    const auto is_called = [&](Name name) { return file.object->imports(name); };
    // The interpreter ends only threads that have no C++ frames.
    const bool is_pythons = context.modules != nullptr && (file.package == nullptr || !facts::same_owner(file, other));
    if (!file.in_target || is_pythons || std::ranges::none_of(unwinder.forced_by, is_called)) continue;
    const facts::Route& route = facts::route_to(context, process, index, unwinder.forced_by);
    hazard.reach = std::min(route.reach, Reach::on_use);
    hazard.calls = route.calls;
    if (route.reach != Reach::never) hazard.show(process, index, "ends a thread");
  }
  hazard.show(process, binding.to, "found first, wins").symbol(process.file(runtime), binding.reference->name);
  hazards.push_back(std::move(hazard));
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!context.loader.interposes) return;
  for (const ruleset::Unwinder& unwinder : context.rules.abi.unwinders) judge(context, process, unwinder, hazards);
}

}  // namespace

extern const Check abi_mismatch_unwinder = {.inspect = inspect};

}  // namespace linkclash::check
