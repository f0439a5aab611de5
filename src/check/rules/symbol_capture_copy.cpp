// A file's references land in another file's definitions, so it runs a mixture of two copies of one library, or of two
// libraries that chose one name. That is harmless when the copies agree, or when a C interface is replaced whole.
// dyld does this to weak definitions only, and there the rule is weak-coalescing.
#include <map>

#include "../build_targets.hpp"
#include "../mismatch_hazards.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using facts::Diversion;
using facts::Meeting;
using facts::owner_name;

std::string library_title(const Context& context, Name name) {
  const ruleset::Library* library = context.components.library_of(name);
  return library != nullptr
             ? library->name
             : std::string(facts::mangled(context, name).is_cxx ? facts::mangled(context, name).scope : "");
}

/// Even where nothing differs that matters, it is worth a note that a file loses state, or code that was built apart.
bool is_noteworthy(const Diversion* diversion) {
  const binary::Symbol& own = *diversion->reference;
  if (own.coalesced) return own.writable && !own.name.view().starts_with("_ZG") && !own.name.view().starts_with("_ZT");
  return own.defined && own.linkage == binary::Linkage::global && own.size != diversion->actual->size;
}

Hazard word(const Context& context, const process::Process& process, const Meeting& meeting,
            const std::vector<const Diversion*>& lost, Conflict conflict, Reach reach) {
  const std::string victim =
      facts::same_owner(*meeting.victim, *meeting.captor) ? meeting.victim->label : owner_name(*meeting.victim);
  const std::string captor =
      facts::same_owner(*meeting.victim, *meeting.captor) ? meeting.captor->label : owner_name(*meeting.captor);
  const std::string owners = facts::owner_identity(*meeting.captor, *meeting.victim);
  const bool is_coalesced = lost.front()->reference->coalesced;
  const bool harms = conflict != Conflict::none;
  // A harmless overlap has its own cause, so that it does not merge with a harmful order of the same packages.
  Hazard hazard(is_coalesced ? "weak-coalescing" : "symbol-capture", conflict, reach,
                concat(harms ? "mixed " : "replaced ", owners));
  hazard.formerly(hazard.rule, concat("replaced ", owners));
  for (const Diversion* diversion : lost) {
    if (is_coalesced && is_noteworthy(diversion))
      hazard.formerly(hazard.rule, concat(library_title(context, diversion->reference->name), ' ', owners));
  }
  hazard.message = concat(captor, " replaces functions and data of ", victim, " with its own");
  if (!harms) {
    hazard.effect = concat("probably none, but ", victim, " does not run the code that it was built with");
    hazard.fix = "Nothing now; hiding the library's symbols would keep later versions apart too.";
  } else {
    hazard.effect =
        concat(victim, " runs a mixture of both files' code and data, which ",
               conflict == Conflict::proven ? "crashes or corrupts memory" : "may crash or give wrong results");
  }
  hazard.show(process, meeting.to, is_coalesced ? "loaded first, wins" : "found first, wins");
  hazard.show(process, meeting.from,
              concat("loses ", counted(lost.size(), "symbol"), lost.front()->reference->defined ? " of its own" : ""));
  if (harms && is_coalesced && !facts::same_owner(*meeting.victim, *meeting.captor))
    hazard.detail("spared",
                  "the package that is imported first; the files do not show whether you use the other's copy");
  hazard.show_promotion(context.environment, process, meeting.to);
  const process::Opening* promotion = process.promotion_of(meeting.to);
  if (harms && promotion != nullptr && promotion->first_new > 0) {
    hazard.upstream =
        concat("Open ", base_name(meeting.captor->path), " without RTLD_GLOBAL, or hide the code that it bundles with ",
               context.loader.hiding_flag, "ALL or a version script.");
  }
  hazard.yields_to = {"double-initialization", "duplicate-registration"};
  return hazard;
}

/// Once the witness has chosen the telling symbol, the library that it belongs to can be named.
void name_library(const Context& context, const Meeting& meeting, const std::vector<const Diversion*>& lost,
                  Hazard& hazard) {
  for (const Diversion* diversion : lost) hazard.symbol(*meeting.victim, diversion->reference->name);
  const auto telling = std::ranges::find(lost, hazard.symbols.front(), [&](const Diversion* diversion) {
    return meeting.victim->object->raw_name(diversion->reference->name);
  });
  if (telling == lost.end() || facts::same_owner(*meeting.victim, *meeting.captor)) return;
  const Name name = (*telling)->reference->name;
  const loader::File& intended = *(*telling)->intended.file;
  if (const std::string library = library_title(context, name); !library.empty()) {
    hazard.message = concat(owner_name(*meeting.captor), "'s copy of ", library, " replaces the one in ",
                            owner_name(*meeting.victim));
  }
  if (&intended != meeting.victim) hazard.detail("meant for", intended.label);
  if (hazard.conflict != Conflict::none) advise_separation(hazard, context, *meeting.captor, *meeting.victim, name);
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  // Two copies of a large toolkit meet in hundreds of pairs of files, which all make one finding. Once some show
  // harm, a few more may prove it.
  constexpr int most_harmful = 6;
  std::map<std::string, int> harmful;
  for (const Meeting& meeting : facts::meetings_in(context, process)) {
    int& shown = harmful[facts::owner_identity(*meeting.captor, *meeting.victim)];
    if (shown >= most_harmful) continue;
    std::vector<const Diversion*> lost;
    for (const Diversion& diversion : meeting.diversions) {
      if (facts::is_library_name(context, diversion.reference->name)) lost.push_back(&diversion);
    }
    if (lost.empty()) continue;
    std::ranges::stable_partition(lost, is_noteworthy);
    const Wording wording = [&](Conflict conflict, Reach reach) {
      return word(context, process, meeting, lost, conflict, reach);
    };
    Hazards found = hazards_at(context, process, meeting, wording);
    shown +=
        static_cast<int>(std::ranges::any_of(found, [](const Hazard& each) { return each.reach >= Reach::on_use; }));
    if (found.empty() && !meeting.is_habitual && is_noteworthy(lost.front()))
      found.push_back(wording(Conflict::none, Reach::unknown));
    for (Hazard& hazard : found) {
      name_library(context, meeting, lost, hazard);
      hazards.push_back(std::move(hazard));
    }
  }
}

}  // namespace

extern const Check symbol_capture_copy = {.inspect = inspect};

}  // namespace linkclash::check
