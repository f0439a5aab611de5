// A runtime can have every export that a newer compiler's code asks for, and still be too old for it. The first file of
// its name to be loaded serves the whole process.
#include <algorithm>

#include "linkclash/base/version.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using ruleset::RuntimeFloor;

bool is_too_old(const RuntimeFloor& floor, const File& file) {
  return file.object != nullptr && !file.object->header().file_version.empty() &&
         matches_pattern(floor.library, file.object->header().soname) &&
         Version(file.object->header().file_version) < Version(floor.since);
}

bool relies_on(const RuntimeFloor& floor, const File& file) {
  return file.object != nullptr && !file.object->header().linker_version.empty() &&
         Version(file.object->header().linker_version) >= Version(floor.since) && file.object->imports(floor.imports) &&
         !file.object->imports(floor.without);
}

void contest(const Context& context, Contests& contests) {
  for (const RuntimeFloor& floor : context.rules.abi.runtime_floors) {
    for (const File* runtime : context.catalog.files()) {
      if (!is_too_old(floor, *runtime)) continue;
      for (const File* user : context.catalog.files()) {
        if (has(user->object->header().needs, runtime->object->header().soname, &binary::Need::name) &&
            relies_on(floor, *user))
          contests.between(*runtime, *user);
      }
    }
  }
}

Hazard report(const process::Process& process, const RuntimeFloor& floor, loader::Index winner, loader::Index index) {
  const File& runtime = process.file(winner);
  const File& user = process.file(index);
  const binary::Header& old = runtime.object->header();
  Hazard hazard("soname-collision", Conflict::proven, Reach::on_use,
                concat("old ", floor.library, ' ', facts::owner_identity(runtime, user)));
  // A package that bundles the runtime for its own files has been tested with it.
  if (facts::same_owner(runtime, user) && facts::is_installed(user)) hazard.doubt("its makers ship the two together");
  hazard.message = concat(facts::owner_name(user), " gets ", facts::owner_name(runtime), "'s ", old.soname,
                          ", which is too old for it");
  hazard.effect = floor.effect;
  hazard.fix = concat("Delete ", runtime.label, " so that the system's is used, or install a later ",
                      facts::owner_name(runtime), '.');
  hazard.upstream = floor.upstream;
  hazard.difference = concat(runtime.label, " is of ", old.file_version, ", and ", user.label, " was linked by ",
                             user.object->header().linker_version);
  hazard.show(process, winner, "loaded first, wins").show(process, index, concat("needs ", floor.since, " or later"));
  return hazard.symbol(user, floor.imports);
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!context.loader.reuses_by_base_name) return;
  for (const RuntimeFloor& floor : context.rules.abi.runtime_floors) {
    for (loader::Index index = 0; index < process.map().size(); ++index) {
      for (const loader::Resolution& need : process.map()[index].needs) {
        if (need.file != nullptr && is_too_old(floor, *need.file) && relies_on(floor, process.file(index)))
          hazards.push_back(report(process, floor, need.index, index));
      }
    }
  }
}

}  // namespace

extern const Check soname_collision_runtime = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
