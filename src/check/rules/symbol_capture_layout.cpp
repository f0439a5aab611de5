// Two files share an instance of a standard template, but their compilers laid its type out differently under one
// mangled name. Without such a break, sharing instances is what the language intends.
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/layouts.hpp"
#include "linkclash/facts/meetings.hpp"

namespace linkclash::check {
namespace {

Hazard report(const Context& context, const process::Process& process, const facts::Meeting& meeting,
              const facts::LayoutBreak& known, const std::vector<Name>& captured) {
  const loader::File& victim = *meeting.victim;
  const loader::File& captor = *meeting.captor;
  const facts::Layout& own = facts::layout_of(context, known, victim);
  const facts::Layout& other = facts::layout_of(context, known, captor);
  std::vector<Name> fatal = captured;
  std::erase_if(fatal, [&](Name name) { return !facts::is_fatal(known, name, other.age); });
  facts::Route route = facts::route_to(context, process, meeting.from, fatal.empty() ? captured : fatal);
  const bool is_proven = !fatal.empty() && route.reach != Reach::never;
  if (!fatal.empty() && !is_proven) route = facts::route_to(context, process, meeting.from, captured);

  Hazard hazard("symbol-capture", is_proven ? Conflict::proven : Conflict::indicated, route.reach,
                concat(known.type, ' ', facts::owner_identity(captor, victim)));
  hazard.calls = std::move(route.calls);
  hazard.difference = concat(known.type, " is laid out for ", own.evidence, " in ", victim.label, ", and for ",
                             other.evidence, " in ", captor.label);
  hazard.message = concat(facts::owner_name(victim), " gets ", facts::owner_name(captor), "'s code for ", known.type,
                          ", which expects another layout");
  hazard.effect = concat(is_proven ? "" : "perhaps ", "a segmentation fault or corrupt memory when ",
                         facts::owner_name(victim), " uses that type");
  hazard.show(process, meeting.to, concat("built with ", other.evidence, ", wins"));
  hazard.show(process, meeting.from, concat("built with ", own.evidence));
  hazard.show_promotion(context.environment, process, meeting.to);
  for (const Name name : captured) hazard.symbol(victim, name);
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!context.loader.interposes) return;
  for (const facts::Meeting& meeting : facts::meetings_in(context, process)) {
    // These were tested together, and this check cannot show that an object passes between them.
    if (meeting.is_habitual) continue;
    for (const facts::LayoutBreak& known : context.rules.runtimes.layout_breaks) {
      std::vector<Name> captured;
      for (const facts::Diversion& diversion : meeting.diversions) {
        // The layout is known only of the victim's own instances.
        if (diversion.reference->defined && known.covers(diversion.reference->name))
          captured.push_back(diversion.reference->name);
      }
      if (!captured.empty() && facts::layouts_differ(context, known, *meeting.victim, *meeting.captor))
        hazards.push_back(report(context, process, meeting, known, captured));
    }
  }
}

}  // namespace

extern const Check symbol_capture_layout = {.inspect = inspect};

}  // namespace linkclash::check
