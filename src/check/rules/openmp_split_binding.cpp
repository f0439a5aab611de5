// The OpenMP calls of one file, or of one parallel region, land in two runtimes: one starts the threads, and the other
// numbers them all 0.
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/openmp.hpp"
#include "linkclash/facts/parallel_regions.hpp"

namespace linkclash::check {
namespace {

Hazard start(const process::Process& process, loader::Index one, loader::Index other, const std::string& callers) {
  const loader::File& first = process.file(one);
  const loader::File& second = process.file(other);
  Hazard hazard("openmp-split-binding", Conflict::proven, Reach::on_use,
                concat(facts::identity(first, second), ' ', callers));
  hazard.effect = "wrong results with no message: one runtime starts the threads, and the other numbers them all 0";
  if (facts::same_owner(first, second) && facts::loaded_apart(process, one, other))
    hazard.doubt("no single import loads both");
  return hazard;
}

Hazard report_file(const Context& context, const process::Process& process, const facts::OpenMpUse& use,
                   const facts::SplitCaller& caller) {
  const loader::File& file = process.file(caller.index);
  const auto [one, other] = std::minmax(caller.targets[0].first, caller.targets[1].first);
  Hazard hazard = start(process, one, other, facts::owner_identity(file, file));
  hazard.message = concat("the OpenMP calls of ", facts::owner_name(file), " are split between two runtimes");
  std::vector<std::string> landings;
  for (const auto& [index, call] : caller.targets) {
    hazard.show(process, index, concat(use.runtime_at(index)->title(), ", gets ", call)).symbol(file, call);
    landings.push_back(concat(call, " goes to ", process.file(index).label));
  }
  hazard.difference = in_words(landings);
  hazard.show(process, caller.index, "calls both");
  hazard.show_promotion(context.environment, process, one);
  if (const process::Opening* promotion = process.promotion_of(one);
      promotion != nullptr && promotion->result.root > 0) {
    hazard.blame(process.file(promotion->result.root));
  }
  if (const ruleset::LibraryHint* hint = process.opening_of(caller.index).hint) hazard.detail("why", hint->reason);
  return hazard;
}

Hazard report_region(const process::Process& process, const facts::OpenMpUse& use, const facts::SplitRegion& split) {
  const loader::File& forker = process.file(split.forker);
  const loader::File& helper = process.file(split.helper);
  const std::string function = demangle(split.function);
  Hazard hazard = start(process, split.starter, split.asked, facts::owner_identity(forker, helper));
  hazard.message = concat("the parallel regions of ", forker.label, split.is_traced ? " call " : " may call ",
                          helper.label, ", which uses another OpenMP runtime");
  hazard.fix =
      concat("Build ", forker.label, " and ", helper.label, " against one OpenMP runtime, and link only that one.");
  hazard.calls = {concat("a parallel region of ", forker.label), function, split.team_call.str()};
  hazard.difference = concat(split.fork, " goes to ", process.file(split.starter).label, " and ", split.team_call,
                             " goes to ", process.file(split.asked).label);
  hazard.show(process, split.forker, "starts the threads").symbol(forker, split.fork);
  hazard.show(process, split.starter, concat(use.runtime_at(split.starter)->title(), ", gets ", split.fork));
  hazard.show(process, split.helper, concat("defines ", function)).symbol(helper, split.function);
  hazard.show(process, split.asked, concat(use.runtime_at(split.asked)->title(), ", gets ", split.team_call))
      .symbol(helper, split.team_call);
  if (!split.is_traced)
    hazard.doubt(concat("the regions could not all be followed, and none was seen to call ", function));
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  const facts::OpenMpUse use = facts::openmp_use_in(context, process);
  for (const facts::SplitCaller& caller : use.split) hazards.push_back(report_file(context, process, use, caller));
  for (const facts::SplitRegion& split : facts::split_regions(context, process, use))
    hazards.push_back(report_region(process, use, split));
}

}  // namespace

extern const Check openmp_split_binding = {.inspect = inspect};

}  // namespace linkclash::check
