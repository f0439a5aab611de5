// The loader keeps the first library that it meets under a SONAME, and gives it to every later request, whatever the
// requester's own search path holds.
#include "../mismatch_hazards.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/collisions.hpp"

namespace linkclash::check {
namespace {

using facts::Collision;
using facts::owner_name;
using loader::File;

/// Whether `winner` lacks something that `user` takes from `loser`.
bool falls_short(const Context& context, const File& user, const File& winner, const File& loser) {
  const std::vector<binary::Need>& needs = user.object->header().needs;
  const auto need = std::ranges::find(needs, loser.object->header().soname, &binary::Need::name);
  if (need == needs.end()) return false;
  return !facts::lost_versions(context, *need, winner, loser).empty() ||
         std::ranges::any_of(facts::imports_from(context, user, loser),
                             [&](const auto* symbol) { return !winner.object->defines(symbol->name); });
}

/// The usual way into a library may ask little of it, so each package's first file that asks too much is tried as well.
void contest(const Context& context, Contests& contests) {
  for (const std::vector<const File*>& files : facts::namesakes(context)) {
    for (const File* winner : files) {
      for (const File* loser : files) {
        if (winner == loser) continue;
        contests.between(*winner, *loser);
        std::vector<const environment::Package*> tried;
        for (const File* user : context.catalog.files()) {
          if (has(tried, user->package) || !falls_short(context, *user, *winner, *loser)) continue;
          const auto entries = context.simulator.entries_loading(*user);
          if (entries.empty() || entries.front()->is_private() ||
              !has(context.simulator.entries_loading(*loser), entries.front()))
            continue;
          contests.between(*winner, *user);
          if (user->package != nullptr) tried.push_back(user->package);
        }
      }
    }
  }
}

Hazard word(const process::Process& process, const Collision& collision, Conflict conflict, Reach reach) {
  const loader::LinkMap& map = *collision.map;
  const std::string name(base_name(collision.need->name));
  Hazard hazard("soname-collision", conflict, reach,
                concat(stable_file_name(name), ' ', facts::owner_identity(*collision.winner, *collision.loser)));
  const auto source_of = [](const File& file) { return file.in_target ? owner_name(file) : "the system"; };
  const std::string one = source_of(*collision.winner);
  const std::string other = source_of(*collision.loser);
  hazard.message = one == other ? concat("two different libraries are named ", name)
                                : concat(std::min(one, other), " and ", std::max(one, other),
                                         " ship different libraries named ", name);
  const std::string requester = owner_name(*map[collision.requester].file);
  hazard.effect =
      conflict == Conflict::none
          ? concat("none that the files show, but ", requester, " runs a build that it was not tested with")
          : concat(requester, " runs a build that it was not made for, which ",
                   conflict == Conflict::proven ? "crashes or corrupts memory" : "may crash or give wrong results");
  const bool came_earlier = collision.winner_index < collision.opening->first_new;
  hazard.show(came_earlier ? process.opening_of(collision.winner_index) : *collision.opening, map,
              collision.winner_index, "loaded first, wins");
  hazard.show(*collision.opening, map, collision.requester, "never loaded").blame(*collision.loser);
  hazard.chains.back().steps.push_back(collision.loser->label);
  return hazard;
}

std::optional<Hazard> failed_request(const Context& context, const process::Process& process,
                                     const Collision& collision) {
  const File& requester = *(*collision.map)[collision.requester].file;
  const std::vector<Name> versions =
      facts::lost_versions(context, *collision.need, *collision.winner, *collision.loser);
  std::vector<Name> symbols;
  for (const binary::Symbol* symbol : facts::imports_from(context, requester, *collision.loser)) {
    // A library outside the target is assumed to have any name, but this one was meant for the loser.
    const loader::Index to = collision.map->bind(collision.requester, *symbol).to;
    if (to == loader::none || (*collision.map)[to].file->presence == loader::Presence::outside)
      symbols.push_back(symbol->name);
  }
  if (versions.empty() && symbols.empty()) return std::nullopt;
  // Code that catches the failure is no excuse: it loses a library that works without the other package.
  Hazard hazard = word(process, collision, Conflict::proven, Reach::at_load);
  const std::string lost = versions.empty() ? demangle(symbols.front()) : versions.front().str();
  hazard.effect = versions.empty() ? concat("ImportError: ", context.loader.missing_symbol_complaint, ": ", lost)
                                   : concat("ImportError: version `", lost, "' not found");
  if (collision.opening->guarded && collision.opening->result.root == loader::none) {
    hazard.detail("caught", "the code catches the failure, and either reports it or goes on without the library");
  }
  for (const Name symbol : symbols) hazard.symbol(requester, symbol);
  return hazard;
}

Hazard report_split(const process::Process& process, const Collision& collision, const facts::SplitCore& core) {
  const File& own = process.file(core.own);
  // Handles are made and passed on by calls, whatever the import has run by then.
  const Reach reach = std::min(core.route.reach, core.shares_objects ? Reach::at_load : Reach::on_use);
  Hazard hazard = word(process, collision, core.shares_objects ? Conflict::proven : Conflict::indicated, reach);
  hazard.formerly(hazard.rule, hazard.cause);
  // All the helpers of one library are one cause.
  hazard.cause = concat(stable_file_name(own.path), ' ', facts::owner_identity(*collision.winner, *collision.loser));
  hazard.effect = concat(owner_name(process.file(collision.requester)), " passes objects made by its own ",
                         stable_file_name(own.path), " to a helper that is bound to another copy, so those calls ",
                         core.shares_objects ? "fail or crash" : "may fail");
  hazard.calls = core.route.calls;
  hazard.difference = concat("the caller uses ", own.label, ", and the helper ", process.file(core.foreign).label);
  return hazard;
}

void judge(const Context& context, const process::Process& process, const Collision& collision, Hazards& hazards) {
  if (std::optional<Hazard> failure = failed_request(context, process, collision))
    return hazards.push_back(std::move(*failure));
  const std::size_t before = hazards.size();
  const bool are_bundled = collision.winner->in_target && collision.loser->in_target;
  if (collision.map == &process.map()) {
    const std::optional<facts::SplitCore> core = facts::split_core(context, process, collision);
    if (core) hazards.push_back(report_split(process, collision, *core));
    // A system's library keeps the promise that its SONAME makes.
    if (are_bundled && !(core && core->shares_objects)) {
      const Wording wording = [&](Conflict conflict, Reach reach) { return word(process, collision, conflict, reach); };
      std::ranges::move(hazards_at(context, process, facts::meeting_of(context, process, collision), wording),
                        std::back_inserter(hazards));
    }
  }
  if (hazards.size() == before && are_bundled && (*collision.map)[collision.requester].file->package != nullptr) {
    hazards.push_back(word(process, collision, Conflict::none, Reach::at_load));
  }
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for (const Collision& collision : facts::collisions_in(context, process)) judge(context, process, collision, hazards);
}

}  // namespace

extern const Check soname_collision = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
