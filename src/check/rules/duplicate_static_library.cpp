// Copies of a static library are harmless while each file uses its own. This lists them, and reports the ones that the
// loader joins: one file then runs another's code, on another's state.
#include "../build_targets.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/copies.hpp"
#include "linkclash/facts/runtimes.hpp"

namespace linkclash::check {
namespace {

using component::Holder;
using component::Holding;
using facts::is_installed;
using loader::File;

constexpr auto rule = "duplicate-static-library";

const File& file_of(const Context& context, const Holder& holder) { return *context.catalog.files()[holder.file]; }

Hazard report_mixing(const Context& context, const process::Process& process, const facts::Meeting& meeting,
                     const facts::Joined& copies) {
  const auto& [holding, winner, loser, lost, sizes_differ] = copies;
  const File& one = *meeting.captor;
  const File& other = *meeting.victim;
  const bool are_known = !winner->version.empty() && !loser->version.empty();
  const bool differ =
      sizes_differ || (are_known && !component::same_abi(*holding->library, winner->version, loser->version));
  // Copies within an installed package were released together, and so were tested together.
  // A known library with a C interface is made to be replaced by another release.
  const bool is_replaceable =
      are_known || (holding->library != nullptr && !facts::mangled(context, lost.front()).is_cxx);
  const bool is_benign =
      is_installed(one) && is_installed(other) && !differ && (facts::same_owner(one, other) || is_replaceable);

  Hazard hazard(rule, is_benign ? Conflict::none : Conflict::indicated, Reach::unknown,
                concat(holding->name, ' ', facts::owner_identity(one, other)));
  if (!is_benign) {
    const facts::Route& route = facts::route_to(context, process, meeting.from, lost);
    hazard.reach = route.reach;
    hazard.calls = route.calls;
  }
  hazard.message = concat(facts::both_named(one, other), " each contain ", differ ? "a different version of " : "",
                          holding->name, ", and the copies bind to each other");
  hazard.effect = differ ? "code of one version runs on data of the other: a crash or wrong results"
                         : "one file uses the other's copy, so they share state that each takes for its own";
  const auto release = [](const Holder* holder) {
    return holder->version.empty() ? "" : concat(holder->version, ", ");
  };
  hazard.show(process, meeting.to, concat(release(winner), "wins"));
  hazard.show(process, meeting.from, concat(release(loser), "loses its own definitions"));
  hazard.show_promotion(context.environment, process, meeting.to);
  for (const Name name : lost) hazard.symbol(other, name);
  advise_separation(hazard, context, one, other, lost.front());
  hazard.yields_to = {"symbol-capture", "weak-coalescing", "double-initialization", "duplicate-registration"};
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!facts::has_copies_that_can_join(context, process)) return;
  for (const facts::Meeting& meeting : facts::meetings_in(context, process)) {
    for (const facts::Joined& copies : facts::joined_copies(context, meeting))
      hazards.push_back(report_mixing(context, process, meeting, copies));
  }
}

/// A program meets only what it loads, and a file that nothing loads meets nothing.
bool can_meet_another(const Context& context, const Holding& holding, const Holder& holder) {
  const File& file = file_of(context, holder);
  const auto entries = context.simulator.entries_loading(file);
  if (entries.empty() || file.object->header().kind != binary::ObjectKind::executable) return !entries.empty();
  const loader::LinkMap& map = context.simulator.alone(*entries.front()).map();
  return std::ranges::any_of(holding.holders, [&](const Holder& other) {
    return &other != &holder && map.index_of(file_of(context, other)) != loader::none;
  });
}

Hazard list(const Context& context, const Holding& holding, const std::vector<const Holder*>& holders) {
  Hazard hazard(rule, Conflict::none, Reach::at_load, holding.name);
  std::vector<std::string> versions;
  std::vector<std::string> owners;
  for (const Holder* holder : holders) {
    hazard.blame(file_of(context, *holder));
    add_once(owners, facts::owner_name(file_of(context, *holder)));
    if (!holder->version.empty()) add_once(versions, holder->version);
  }
  hazard.message = concat("there are ", holders.size(), " copies of ", holding.name, ", in ", in_words(owners));
  hazard.effect = "each copy has its own state; an object that one makes must not be passed to another";
  hazard.fix = "Nothing, unless the files should share the library's state: then link them to one shared copy.";
  if (versions.size() > 1) hazard.detail("versions", in_words(versions, 8));
  if (!holding.symbols.empty())
    show_targets(hazard, context, file_of(context, *holders[0]), file_of(context, *holders[1]),
                 holding.symbols.front());
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  for (const Holding& holding : context.inventory) {
    if (holding.library != nullptr && facts::has_own_rule(context, *holding.library)) continue;
    const auto is_in_place = [&](const Holder& holder) { return is_installed(file_of(context, holder)); };
    // How other people's packages divide up their own code is nothing that a user can act on.
    if (holding.library == nullptr && std::ranges::all_of(holding.holders, is_in_place)) continue;
    std::vector<const Holder*> holders;
    for (const Holder& holder : holding.holders) {
      if (can_meet_another(context, holding, holder)) holders.push_back(&holder);
    }
    if (holders.size() < 2 || std::ranges::none_of(holders, &Holder::is_static)) continue;
    Hazard& hazard = hazards.emplace_back(list(context, holding, holders));
    hazard.yields_to = {rule, "symbol-capture", "weak-coalescing", "double-initialization", "duplicate-registration"};
  }
}

}  // namespace

extern const Check duplicate_static_library = {.audit = audit, .inspect = inspect};

}  // namespace linkclash::check
