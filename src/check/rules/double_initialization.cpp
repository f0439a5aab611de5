// A global object of a static library is exported by each file that links the library. The loader gives them all one
// definition, but each file keeps its own initialiser, so the object is constructed twice and destroyed twice.
// An inline variable escapes this only because its guard is shared along with it.
#include <map>

#include "../build_targets.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/meetings.hpp"
#include "linkclash/facts/providers.hpp"
#include "linkclash/facts/static_objects.hpp"

namespace linkclash::check {
namespace {

using binary::Holds;
using facts::destroys;
using facts::provider;
using loader::File;
using loader::Index;

/// For each two files that both construct some objects at one address, those objects.
std::map<std::pair<Index, Index>, std::vector<Name>> repeats_in(const Context& context,
                                                                const process::Process& process) {
  const loader::LinkMap& map = process.map();
  // The files that define each object, by the file that it ends up in and its name.
  std::map<std::pair<Index, Name>, std::vector<Index>> sharers;
  for (Index index = 0; index < map.size(); ++index) {
    for (const binary::Symbol* symbol : facts::unguarded_objects(context, process.file(index))) {
      const Index home = provider(map, index, *symbol);
      if (home == index || home == loader::none || !destroys(context, process.file(index), symbol->name)) continue;
      sharers[{home, symbol->name}].push_back(index);
    }
  }
  std::map<std::pair<Index, Index>, std::vector<Name>> repeats;
  for (auto& [object, files] : sharers) {
    const auto& [home, name] = object;
    if (destroys(context, process.file(home), name)) files.insert(files.begin(), home);
    const Name guard = facts::guard_of(name);
    for (const Index other : files) {
      if (provider(map, files.front(), guard) != provider(map, other, guard))
        repeats[{files.front(), other}].push_back(name);
    }
  }
  return repeats;
}

/// A second destruction does harm only once the object holds something.
std::pair<Conflict, Reach> weigh(const Context& context, const process::Process& process, Index first, Index second,
                                 Holds holds) {
  const rehearsal::Outcome& outcome = facts::rehearsed(context, process, first, second);
  if (outcome.fault && outcome.fault->is_certain) return {Conflict::proven, Reach::at_load};
  if (holds == Holds::memory && !outcome.followed_load) return {Conflict::proven, Reach::at_load};
  const bool is_one_package = facts::same_owner(process.file(first), process.file(second));
  // A package's own files have always met like this, so its users would have seen a crash.
  if (is_one_package && facts::is_installed(process.file(first))) return {Conflict::none, Reach::at_load};
  const bool takes_use = holds == Holds::nothing || outcome.followed_load || is_one_package;
  return {Conflict::indicated, takes_use ? Reach::on_use : Reach::at_load};
}

Hazard report(const Context& context, const process::Process& process, Index first, Index second,
              std::vector<Name> names) {
  const File& winner = process.file(first);
  const File& loser = process.file(second);
  const auto holds = [&](Name name) { return facts::what_it_holds(context, loser, name); };
  std::ranges::stable_sort(names, std::greater(), holds);
  const auto [conflict, reach] = weigh(context, process, first, second, holds(names.front()));
  Hazard hazard("double-initialization", conflict, reach, facts::owner_identity(winner, loser));
  hazard.message = concat(facts::both_named(winner, loser), " both construct and destroy ", demangle(names.front()),
                          names.size() > 1 ? concat(" and ", names.size() - 1, " more") : "");
  hazard.effect = concat(conflict == Conflict::proven ? "" : "if the object holds memory by then, ",
                         R"(the process aborts or crashes as it exits, with "double free" or "invalid pointer")");
  hazard.show(process, first, "constructs the object");
  hazard.show(process, second, "constructs it again, at the same address");
  hazard.show_promotion(context.environment, process, first);
  for (const Name name : names) hazard.symbol(loser, name);
  advise_separation(hazard, context, winner, loser, names.front());
  return hazard;
}

/// Files that clash under one entry may not in another order.
void contest(const Context& context, Contests& contests) {
  for (const process::Entry* entry : context.simulator.entries()) {
    const process::Process& process = context.simulator.alone(*entry);
    for (const auto& [files, names] : repeats_in(context, process))
      contests.between(process.file(files.first), process.file(files.second));
  }
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const auto& [files, names] : repeats_in(context, process))
    hazards.push_back(report(context, process, files.first, files.second, names));
}

}  // namespace

extern const Check double_initialization = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
