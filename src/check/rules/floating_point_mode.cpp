// A library turns on flush-to-zero as it loads. The mode belongs to the thread, so all other code computes with it too.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/float_mode.hpp"

namespace linkclash::check {
namespace {

using loader::File;

Hazard report(const process::Process& process, loader::Index index, const std::string& source) {
  const File& file = process.file(index);
  const process::Entry* entry = process.opening_of(index).entry;
  const bool is_loose =
      entry != nullptr && entry->kind == process::Entry::Kind::library && entry->reach != process::Certainty::certain;
  Hazard hazard("floating-point-mode", Conflict::proven, Reach::at_load, facts::owner_identity(file, file));
  if (is_loose) hazard.excuse = Excuse::optional;
  hazard.calls = {source};
  hazard.message =
      concat("loading ", facts::owner_name(file), " changes the floating-point arithmetic of all other code");
  hazard.effect =
      "results too small to be normal numbers silently become zero, in this thread and those that it starts";
  hazard.show(process, index, concat(source, " turns on flush-to-zero"));
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const auto& [index, source] : facts::flush_to_zero_in(context, process))
    hazards.push_back(report(process, index, source));
}

}  // namespace

extern const Check floating_point_mode = {.inspect = inspect};

}  // namespace linkclash::check
