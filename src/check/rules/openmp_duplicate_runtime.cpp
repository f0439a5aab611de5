// A kmp runtime (LLVM's or Intel's) registers itself at its first use, and a second copy that finds the registration
// aborts. GNU's takes no part, so beside it there are only two thread pools.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/openmp.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using Registration = component::OpenMpRuntime::Registration;

constexpr std::string_view rule = "openmp-duplicate-runtime";
constexpr std::string_view two_pools = "each starts a thread for every core, so using both at once is slow";

struct Outcome {
  Conflict conflict = Conflict::none;
  std::string effect;
};

std::string place_of(const File& file) {
  return file.presence == loader::Presence::outside ? file.path : facts::owner_name(file);
}

/// Any two imports may meet, so one note covers all the runtimes that merely coexist.
void audit(const Context& context, Hazards& hazards) {
  const std::vector<const File*> runtimes = facts::reachable_openmp_runtimes(context);
  const auto is_gnu = [&](const File* file) {
    return facts::openmp_runtime_in(context, *file)->registration == Registration::none;
  };
  if (context.environment.kind != environment::Kind::python || runtimes.size() < 2) return;
  if (std::ranges::none_of(runtimes, is_gnu)) return;
  Hazard hazard(std::string(rule), Conflict::none, Reach::on_use, "thread pools");
  for (const File* file : runtimes) hazard.blame(*file);
  hazard.message = concat(runtimes.size(), " OpenMP runtimes can be loaded side by side");
  hazard.effect = two_pools;
  hazard.fix = "Nothing, unless it is slow: then limit the threads with OMP_NUM_THREADS or threadpoolctl.";
  hazards.push_back(std::move(hazard));
}

/// One file for each package whose import calls the runtime.
std::vector<const File*> callers_of(const Context& context, const File& runtime) {
  std::vector<const File*> callers;
  for (const process::Entry* entry : context.simulator.entries_loading(runtime)) {
    const process::Process& process = context.simulator.alone(*entry);
    for (const facts::LoadedOpenMp& loaded : facts::openmp_use_in(context, process).runtimes) {
      if (loaded.file != &runtime) continue;
      for (const loader::Index index : loaded.callers) {
        const File* caller = &process.file(index);
        const auto is_like = [caller](const File* known) {
          return known == caller || facts::same_owner(*known, *caller);
        };
        if (std::ranges::none_of(callers, is_like)) callers.push_back(caller);
      }
    }
  }
  return callers;
}

void contest(const Context& context, Contests& contests) {
  std::vector<const File*> kmp = facts::reachable_openmp_runtimes(context);
  std::erase_if(kmp, [&](const File* file) {
    return facts::openmp_runtime_in(context, *file)->registration == Registration::none;
  });
  // Each package that calls a copy counts, since one outside copy may serve several.
  std::vector<std::pair<const File*, const File*>> ways;
  for (const File* runtime : kmp) {
    for (const File* caller : callers_of(context, *runtime)) ways.emplace_back(runtime, caller);
  }
  for (auto one = ways.begin(); one != ways.end(); ++one) {
    for (auto other = std::next(one); other != ways.end(); ++other) {
      if (one->first != other->first) contests.between(*one->second, *other->second);
    }
  }
}

loader::Index file_linking_both(const process::Process& process, const facts::LoadedOpenMp& first,
                                const facts::LoadedOpenMp& second) {
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const auto links = [&](const facts::LoadedOpenMp& runtime) {
      return (index == runtime.index && runtime.kind.is_static) ||
             has(process.map()[index].needs, runtime.index, &loader::Resolution::index);
    };
    if (links(first) && links(second)) return index;
  }
  return loader::none;
}

Outcome judge_kmp(const Context& context, const process::Process& process, const facts::LoadedOpenMp& first,
                  const facts::LoadedOpenMp& second) {
  const ruleset::OpenMp::Registration& scheme = context.rules.runtimes.openmp.registration;
  const std::string aborts = concat("the second to start aborts with \"", scheme.complaint, '"');
  const bool coalesces = context.loader.coalesces;
  if (coalesces && facts::exports_merged_template(context, *first.file) &&
      facts::exports_merged_template(context, *second.file)) {
    return {Conflict::proven, concat(aborts, ", or a thread crashes in ", scheme.merged_template, ", which ",
                                     scheme.override, " does not prevent")};
  }
  if (first.kind.registration != second.kind.registration) {
    // Only interposition can cross the calls of two copies that share no weak code.
    if (!context.loader.interposes)
      return {Conflict::none, concat("they are too far apart in age to notice each other; ", two_pools)};
    return {Conflict::indicated,
            "they do not notice each other, and run two thread pools, which can deadlock or crash"};
  }
  const process::Variable* override = process.variable(scheme.override);
  if (override == nullptr || !has(scheme.truths, lower(override->value))) return {Conflict::proven, aborts};
  const std::string setter =
      override->where.file.empty() ? "the environment" : facts::describe(context.environment, override->where);
  return {Conflict::indicated, concat(setter, " sets ", scheme.override, ", which hides \"", scheme.complaint,
                                      "\" but leaves two thread pools that can deadlock or give wrong results")};
}

Hazard report(const process::Process& process, const facts::LoadedOpenMp& first, const facts::LoadedOpenMp& second,
              loader::Index linker, const Outcome& outcome) {
  const auto user_of = [&process](const facts::LoadedOpenMp& runtime) -> const File& {
    return runtime.file->package != nullptr || runtime.callers.empty() ? *runtime.file
                                                                       : process.file(runtime.callers.front());
  };
  Hazard hazard(
      std::string(rule), outcome.conflict, Reach::on_use,
      concat(facts::identity(*first.file, *second.file), ' ', facts::owner_identity(user_of(first), user_of(second))));
  if (linker != loader::none) {
    hazard.message = concat(process.file(linker).label, " is linked with two OpenMP runtimes");
    hazard.fix =
        "Link one runtime: build every part with one compiler's OpenMP, and drop the other from the link line.";
    hazard.blame(process.file(linker));
  } else if (facts::same_owner(user_of(first), user_of(second))) {
    hazard.message = concat(place_of(user_of(first)), " loads two OpenMP runtimes");
    if (facts::loaded_apart(process, first.index, second.index)) hazard.doubt("no single import loads both");
  } else {
    const std::string one = place_of(user_of(first));
    const std::string other = place_of(user_of(second));
    hazard.message =
        concat(std::min(one, other), " and ", std::max(one, other), " each load an OpenMP runtime of their own");
  }
  hazard.effect = outcome.effect;
  hazard.difference =
      concat(first.title(), " in ", first.file->label, ", and ", second.title(), " in ", second.file->label);
  for (const facts::LoadedOpenMp* runtime : {&first, &second}) {
    const bool is_unseen = runtime->file->object == nullptr;
    hazard.show(process, runtime->index,
                concat(runtime->title(), runtime->kind.is_static ? ", linked in" : "",
                       is_unseen ? ", outside the target" : ""));
    if (!runtime->callers.empty()) hazard.blame(process.file(runtime->callers.front()));
    if (is_unseen) hazard.is_assumed = true;
  }
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  const facts::OpenMpUse use = facts::openmp_use_in(context, process);
  for (auto first = use.runtimes.begin(); first != use.runtimes.end(); ++first) {
    for (auto second = std::next(first); second != use.runtimes.end(); ++second) {
      const bool both_used = !first->callers.empty() && !second->callers.empty();
      const loader::Index linker = file_linking_both(process, *first, *second);
      Outcome outcome;
      if (both_used && first->kind.maker->registers && second->kind.maker->registers) {
        outcome = judge_kmp(context, process, *first, *second);
      } else if (both_used && context.environment.kind != environment::Kind::python) {
        outcome.effect = two_pools;
      }
      if (outcome.conflict == Conflict::none && linker != loader::none &&
          !has(use.split, linker, &facts::SplitCaller::index)) {
        outcome = {Conflict::indicated,
                   "the order of its link line decides which runtime gets each call, and a "
                   "mixture gives wrong results"};
      }
      if (!outcome.effect.empty()) hazards.push_back(report(process, *first, *second, linker, outcome));
    }
  }
}

}  // namespace

extern const Check openmp_duplicate_runtime = {.audit = audit, .contest = contest, .inspect = inspect};

}  // namespace linkclash::check
