#include "linkclash/facts/parallel_regions.hpp"

#include <map>

#include "linkclash/base/text.hpp"
#include "linkclash/binary/callbacks.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using loader::File;
using loader::Index;

binary::CallbackArgument region_argument(const Context& context) {
  return [&known = context.rules.runtimes.openmp](std::string_view symbol) {
    const ruleset::OpenMp::Fork* fork = known.is_call(symbol) ? known.find_fork(symbol) : nullptr;
    return fork != nullptr ? fork->region : std::nullopt;
  };
}

/// A call that depends on the team of whoever called the function. Empty when it makes none.
Name find_team_call(const Context& context, const binary::Object& object, const Symbol& function) {
  const ruleset::OpenMp& known = context.rules.runtimes.openmp;
  const binary::Calls outside = binary::calls_from(object, {function.value}, region_argument(context));
  std::vector<std::uint64_t> regions;
  for (const binary::Callback& callback : outside.callbacks) regions.push_back(callback.function);
  // A compiler also calls or inlines a region's code directly, for when one thread is to run it.
  const auto runs_region_in_place = [&](Name name) {
    const ruleset::OpenMp::Fork* fork = known.find_fork(name);
    return fork != nullptr && !fork->region;
  };
  if (has(regions, 0U) || std::ranges::any_of(outside.called, runs_region_in_place)) return {};
  const binary::Calls inside = binary::calls_from(object, regions, region_argument(context));
  const auto found = std::ranges::find_if(
      outside.called, [&](Name name) { return matches_any(known.team_calls, name) && !has(inside.called, name); });
  return inside.is_complete && found != outside.called.end() ? *found : Name();
}

Name team_call_of(const Context& context, const File& file, const Symbol& function) {
  if (function.type != binary::SymbolType::function || function.absolute || function.reexported) return {};
  return context.memo.of(&function, [&] { return find_team_call(context, *file.object, function); });
}

/// The forker's imports that would ask about its team if they were bound to the helper, each with the call that asks.
const std::vector<std::pair<const Symbol*, Name>>& asking_imports(const Context& context, const File& forker,
                                                                  const File& helper) {
  return context.memo.of(std::pair(&forker, &helper), [&] {
    std::vector<std::pair<const Symbol*, Name>> imports;
    for (const Symbol& symbol : forker.object->symbols()) {
      if (symbol.defined || symbol.uses == 0 || context.rules.runtimes.openmp.is_call(symbol.name)) continue;
      for (const Symbol* definition : helper.object->definitions(symbol.name)) {
        if (const Name call = team_call_of(context, helper, *definition); !call.empty())
          imports.emplace_back(&symbol, call);
      }
    }
    return imports;
  });
}

/// What a file's regions call.
const binary::Calls& calls_in_regions(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    const binary::Calls all = binary::calls_beside_callbacks(*file.object, region_argument(context));
    std::vector<std::uint64_t> regions;
    for (const binary::Callback& callback : all.callbacks) regions.push_back(callback.function);
    binary::Calls calls = binary::calls_from(*file.object, regions, region_argument(context));
    calls.is_complete = calls.is_complete && all.is_complete && !has(regions, 0U);
    return calls;
  });
}

/// One of an object's OpenMP calls, and the runtime that gets it.
struct Landing {
  Name call;
  Index runtime = loader::none;
};

struct Parts {
  std::map<Index, Landing> forkers;
  std::map<Index, std::vector<Landing>> helpers;  ///< With their team calls.
};

Parts parts_in(const Context& context, const process::Process& process, const OpenMpUse& use) {
  const ruleset::OpenMp& known = context.rules.runtimes.openmp;
  Parts parts;
  for (const LoadedOpenMp& runtime : use.runtimes) {
    for (const Index caller : runtime.callers) {
      for (const Symbol* call : openmp_calls_of(context, process.file(caller))) {
        const ruleset::OpenMp::Fork* fork = known.find_fork(call->name);
        const bool forks = fork != nullptr && fork->region;
        if (!forks && !matches_any(known.team_calls, call->name)) continue;
        if (process.map().bind(caller, *call).to != runtime.index) continue;
        if (forks) {
          parts.forkers.try_emplace(caller, Landing{call->name, runtime.index});
        } else {
          parts.helpers[caller].push_back({call->name, runtime.index});
        }
      }
    }
  }
  return parts;
}

/// Completes `split`, which names the two files and the fork.
std::optional<SplitRegion> trace(const Context& context, const process::Process& process, SplitRegion split,
                                 const std::vector<Landing>& team_calls) {
  const auto goes_elsewhere = [&](const Landing& landing) { return landing.runtime != split.starter; };
  if (split.forker == split.helper || std::ranges::none_of(team_calls, goes_elsewhere)) return std::nullopt;
  const File& forker = process.file(split.forker);
  std::optional<SplitRegion> untraced;
  for (const auto& [reference, call] : asking_imports(context, forker, process.file(split.helper))) {
    const auto landing = std::ranges::find(team_calls, call, &Landing::call);
    if (landing == team_calls.end() || !goes_elsewhere(*landing)) continue;
    if (process.map().bind(split.forker, *reference).to != split.helper) continue;
    const binary::Calls& in_regions = calls_in_regions(context, forker);
    split.function = reference->name;
    split.team_call = call;
    split.asked = landing->runtime;
    split.is_traced = has(in_regions.called, reference->name);
    if (split.is_traced) return split;
    if (!in_regions.is_complete && !untraced) untraced = split;
  }
  return untraced;
}

}  // namespace

std::vector<SplitRegion> split_regions(const Context& context, const process::Process& process, const OpenMpUse& use) {
  if (use.runtimes.size() < 2) return {};
  const Parts parts = parts_in(context, process, use);
  std::vector<SplitRegion> splits;
  for (const auto& [forker, fork] : parts.forkers) {
    for (const auto& [helper, team_calls] : parts.helpers) {
      const SplitRegion pair{.forker = forker, .fork = fork.call, .starter = fork.runtime, .helper = helper};
      if (const auto split = trace(context, process, pair, team_calls)) splits.push_back(*split);
    }
  }
  return splits;
}

}  // namespace linkclash::facts
