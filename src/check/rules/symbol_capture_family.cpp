// One caller's use of a stateful interface lands in two implementations: one copy sets an object up, and the other
// reads it. The families are data, in rules/libraries/, for objects that travel where no walk can follow them.
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/base/version.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/families.hpp"
#include "linkclash/facts/releases.hpp"

namespace linkclash::check {
namespace {

using facts::FamilyCalls;
using facts::owner_name;
using facts::same_owner;
using loader::File;
using loader::Index;
using ruleset::Family;

/// A copy whose release cannot be read is another implementation, or too old to say.
Conflict conflict_of(const Family& family, const facts::Releases& releases) {
  if (!releases.known()) return Conflict::proven;
  const auto is_stable = [&family](const std::string& version) {
    return !family.stable_since.empty() && Version(version) >= Version(family.stable_since);
  };
  if (is_stable(releases.one) && is_stable(releases.other)) return Conflict::none;
  return releases.differ() ? Conflict::proven : Conflict::indicated;
}

void contest(const Context& context, Contests& contests) {
  std::vector<std::pair<const File*, const Family*>> captors;
  for (const process::Entry* entry : context.simulator.entries()) {
    const process::Process& process = context.simulator.alone(*entry);
    for (Index library = 0; library < process.map().size(); ++library) {
      for (const loader::Binding& binding : process.map().contested(library)) {
        const File& captor = process.file(binding.to);
        if (!binding.reference->defined || !captor.in_target || same_owner(captor, process.file(library))) continue;
        if (const Family* family = facts::family_of(context, binding.reference->name))
          add_once(captors, std::pair(&captor, family));
      }
    }
  }
  for (const auto& [captor, family] : captors) {
    for (const File* caller : context.catalog.files()) {
      if (has(facts::family_calls(context, *caller), family, &FamilyCalls::family)) contests.between(*captor, *caller);
    }
  }
}

/// A captor that is not global wins only by being the first to load the library. When it takes a submodule to load
/// it, and other modules of its package load the library without it, users may never import that one first.
bool may_never_come_first(const Context& context, const process::Process& process, Index captor, const File& library) {
  const process::Entry* entry = process.opening_of(captor).entry;
  if (entry == nullptr || entry->module == nullptr || entry->module->parent == nullptr) return false;
  const auto with_captor = context.simulator.entries_loading(process.file(captor));
  return !process.map().is_global(captor) &&
         std::ranges::any_of(context.simulator.entries_loading(library), [&](const process::Entry* other) {
           return other->package == entry->package && !has(with_captor, other);
         });
}

bool is_the_library(const FamilyCalls& calls, const File& file) {
  return matches_any(calls.library->files, stable_file_name(file.path));
}

/// The copy that the caller was not linked against. If the user's own build links both, it is the copy that is embedded
/// in another library; a package that links both is trusted.
Index intruder_among(const process::Process& process, Index caller, const FamilyCalls& calls,
                     const std::map<Index, Name>& reached) {
  const std::vector<Index> linked = process.map().closure(caller);
  for (const auto& [copy, name] : reached) {
    if (!has(linked, copy)) return copy;
  }
  for (const auto& [copy, name] : reached) {
    // A companion, such as HDF5's high-level library, has names of the family that no other file has.
    const auto has_too = [&, &copy = copy, &name = name](const auto& other) {
      return other.first != copy && process.file(other.first).object != nullptr &&
             process.file(other.first).object->defines(name);
    };
    if (process.file(caller).package == nullptr && !is_the_library(calls, process.file(copy)) &&
        std::ranges::any_of(reached, has_too))
      return copy;
  }
  return loader::none;
}

void judge(const Context& context, const process::Process& process, Index caller, const FamilyCalls& calls,
           Hazards& hazards) {
  const std::map<Index, Name> reached = facts::implementations(context, process, caller, calls);
  if (reached.size() < 2) return;
  const auto intruder = reached.find(intruder_among(process, caller, calls, reached));
  if (intruder == reached.end()) return;
  const auto other = intruder == reached.begin() ? std::next(intruder) : reached.begin();
  const File& captor = process.file(intruder->first);
  const File& victim = process.file(caller);
  const File& library = process.file(other->first);
  if (!victim.in_target && !captor.in_target) return;
  // Files that one import of one package loads have been tested together.
  if (same_owner(captor, victim) && process.opening_of(caller).entry == process.opening_of(intruder->first).entry)
    return;

  const facts::Releases releases = facts::releases_of(context, calls.library, captor, library);
  Hazard hazard("symbol-capture", conflict_of(*calls.family, releases), Reach::unknown,
                concat("split ", calls.library->name, ' ', facts::owner_identity(captor, captor)));
  if (hazard.conflict != Conflict::none) {
    const facts::Route& route = facts::route_of_use(context, process, caller, {intruder->second, other->second});
    // One release on both sides has one layout, so it takes a use of their separate state.
    hazard.reach = hazard.conflict == Conflict::proven ? route.reach : std::min(route.reach, Reach::on_use);
    hazard.calls = route.calls;
  }
  hazard.message = concat(owner_name(victim), "'s use of ", calls.family->name, " is split between two copies of ",
                          calls.library->name, ", one of them in ", owner_name(captor));
  hazard.effect = concat(
      "one copy sets an object up and the other reads it, ",
      hazard.conflict == Conflict::none ? "which these two releases survive" : "so the call throws, fails or crashes");
  if (may_never_come_first(context, process, intruder->first, library)) {
    hazard.doubt(concat("it takes that very import: other parts of ", owner_name(captor), " load ", calls.library->name,
                        " harmlessly"));
  }
  if (releases.known())
    hazard.difference = concat(releases.one, " in ", captor.label, ", ", releases.other, " in ", library.label);
  hazard.show(process, intruder->first, "exports its own copy of some of the functions");
  hazard.show(process, caller, concat("gets the rest from ", library.label));
  hazard.show_promotion(context.environment, process, intruder->first);
  for (const auto& [copy, name] : reached) hazard.symbol(victim, name);
  hazards.push_back(std::move(hazard));
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!context.loader.interposes) return;
  for (Index caller = 0; caller < process.map().size(); ++caller) {
    if (process.file(caller).object == nullptr) continue;
    for (const FamilyCalls& calls : facts::family_calls(context, process.file(caller)))
      judge(context, process, caller, calls, hazards);
  }
}

}  // namespace

extern const Check symbol_capture_family = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
