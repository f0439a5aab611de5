// libstdc++ numbers each locale facet at first use, from a counter. Most facet ids are UNIQUE symbols, so every copy of
// the library that exports them shares them, even under RTLD_LOCAL. The counter and the other ids are not. Two copies
// then give one number to two facets, and streams and regular expressions get the wrong one.
#include <set>

#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/locales.hpp"
#include "linkclash/facts/providers.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

/// The most exposed file of each package, the most exposed package first.
std::vector<const File*> victims_of(const Context& context, const File& leaker) {
  std::vector<const File*> victims;
  std::set<const environment::Package*> packages;
  for (const File* file : facts::cxx_runtime_users(context)) {
    if (file != &leaker && (file->package == nullptr || packages.insert(file->package).second)) victims.push_back(file);
  }
  return victims;
}

Hazard describe_leak(const Context& context, const File& leaker, std::string_view other) {
  const bool is_static = !leaker.object->header().soname.view().starts_with(context.rules.runtimes.locale.library);
  Hazard hazard("leaked-cxx-runtime", Conflict::proven, Reach::on_use, facts::owner_identity(leaker, leaker));
  hazard.message = concat(facts::owner_name(leaker), is_static ? " exports a static" : " bundles a renamed",
                          " libstdc++ that mixes with ", other);
  hazard.effect =
      "std::bad_cast, a crash, or numbers missing from text, wherever C++ streams or regular expressions are used";
  hazard.blame(leaker).symbol(leaker, facts::facet_id_in(context, leaker)->name);
  if (leaker.object->defines(context.rules.runtimes.locale.counter))
    hazard.symbol(leaker, context.rules.runtimes.locale.counter);
  if (const buildtree::Product* target = context.build.target_of(leaker.path); target != nullptr && is_static) {
    hazard.fix = concat("Link ", target->name, " without -static-libstdc++, or add -Wl,--exclude-libs,libstdc++.a.");
  }
  return hazard;
}

/// With no other runtime in sight the leak is still there, for whatever is installed next.
void audit(const Context& context, Hazards& hazards) {
  const loader::LinkMap& start = context.simulator.base().map();
  const Index preloaded = start.index_of(context.rules.runtimes.locale.soname);
  if (!context.loader.merges_unique) return;
  for (const File* leaker : facts::leaked_cxx_runtimes(context)) {
    const process::Certainty reach = context.simulator.reach(*leaker);
    if (reach == process::Certainty::none || leaker->object->header().kind != binary::ObjectKind::shared) continue;
    if (facts::facet_id_in(context, *leaker)->linkage != binary::Linkage::unique) continue;
    // A wheel that is released will meet the shared runtime somewhere. Otherwise the leak is harmless if the process
    // starts with the shared runtime, since every copy then binds to that.
    const bool is_release = facts::is_up_for_release(*leaker);
    const bool is_served = preloaded != loader::none && start.is_global(preloaded) && !is_release;
    Hazard& hazard =
        hazards.emplace_back(describe_leak(context, *leaker, "the shared libstdc++ of any other C++ library"));
    if (!is_release || reach != process::Certainty::certain) hazard.reach = Reach::unknown;
    if (is_served) {
      hazard.conflict = Conflict::none;
      continue;
    }
    for (const File* victim : victims_of(context, *leaker)) {
      if (victim->package != nullptr) hazard.blame(*victim->package);
    }
  }
}

void contest(const Context& context, Contests& contests) {
  for (const File* leaker : facts::leaked_cxx_runtimes(context)) {
    for (const File* victim : victims_of(context, *leaker)) contests.between(*leaker, *victim);
    for (const File* other : facts::leaked_cxx_runtimes(context)) {
      if (!facts::same_owner(*leaker, *other)) contests.between(*leaker, *other);
    }
  }
}

Index counter_of(const Context& context, const loader::LinkMap& map, Index runtime) {
  const Index numberer = facts::provider(map, runtime, context.rules.runtimes.locale.numberer);
  return numberer == loader::none ? runtime : facts::provider(map, numberer, context.rules.runtimes.locale.counter);
}

bool mix(const Context& context, const loader::LinkMap& map, Index leaker, Index other) {
  const binary::Symbol& id = *facts::facet_id_in(context, *map[leaker].file);
  if (map[other].file->object != nullptr) {
    return facts::provider(map, leaker, id) == facts::provider(map, other, id.name) &&
           counter_of(context, map, leaker) != counter_of(context, map, other);
  }
  // The platform's runtime was not read. It shares the counter when the earlier of the two is in the other's scope.
  const auto [early, late] = std::minmax(leaker, other);
  const bool in_scope = map.is_global(early) || map[early].root == map[late].root;
  const bool is_shared = id.linkage == binary::Linkage::unique && context.loader.merges_unique;
  return is_shared && !(in_scope && map[leaker].file->object->defines(context.rules.runtimes.locale.counter));
}

Hazard report(const Context& context, const process::Process& process, Index leaker, Index other) {
  const File& runtime = process.file(other);
  const Index parent = process.map()[other].parent;
  const bool show_user = facts::is_shared_cxx_runtime(context, runtime) && parent != loader::none && parent != leaker;
  const std::string whose =
      concat("the one that ", facts::owner_name(process.file(show_user ? parent : other)), " uses");
  Hazard hazard = describe_leak(context, process.file(leaker), whose);
  hazard.difference = concat(process.file(leaker).label, " and ", runtime.label,
                             " share the ids of their facets, but number them from a counter each");
  hazard.show(process, leaker, "exports the ids of its locale facets");
  hazard.show(
      process, show_user ? parent : other,
      show_user ? concat("loads ", context.rules.runtimes.locale.soname, ", which shares them") : "shares them");
  // The copy that starts second has the wrong numbers. A private one spoils only its own file's streams, unless it is
  // too old for the other's numbers to fit its table, which it then frees as it starts.
  if (other < leaker && !facts::has_fewer_facets(context, process.file(leaker), runtime) &&
      facts::never_uses_facets(context, process.file(leaker)))
    hazard.reach = Reach::never;
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  const loader::LinkMap& map = process.map();
  for (const File* leaker : facts::leaked_cxx_runtimes(context)) {
    const Index index = map.index_of(*leaker);
    for (Index other = 0; index != loader::none && other < map.size(); ++other) {
      const File& runtime = process.file(other);
      if (other == index ||
          !(facts::is_shared_cxx_runtime(context, runtime) || has(facts::leaked_cxx_runtimes(context), &runtime)))
        continue;
      if (mix(context, map, index, other)) hazards.push_back(report(context, process, index, other));
    }
  }
}

}  // namespace

extern const Check leaked_cxx_runtime = {.audit = audit, .contest = contest, .inspect = inspect};

}  // namespace linkclash::check
