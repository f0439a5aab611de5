// A file imports a symbol, or a symbol version, that nothing in its scope defines, so the loader refuses it.
#include "../load_failures.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/facts/abi_twins.hpp"
#include "linkclash/facts/missing_symbols.hpp"

namespace linkclash::check {
namespace {

using facts::owner_name;
using loader::Failure;
using loader::File;
using process::Entry;

/// soname-collision reports a name that the library passed over would have supplied.
bool is_lost_to_collision(const Failure& failure) {
  return std::ranges::any_of((*failure.attempt)[failure.at].needs, [&](const loader::Resolution& need) {
    const binary::Object* loser = need.passed_over != nullptr ? need.passed_over->object : nullptr;
    return loser != nullptr && std::ranges::any_of(failure.symbols, [loser](Name name) {
             return loser->defines(name) || has(loser->header().defined_versions, name);
           });
  });
}

void weigh(const Context& context, const process::Process& process, const process::Opening& opening,
           const Failure& failure, const File* library, Hazard& hazard) {
  const Demand demand = demand_of(context, opening);
  const bool is_version = failure.kind == Failure::Kind::missing_version;
  if (opening.entry == nullptr) {
    hazard.excuse = Excuse::optional;
  } else if (opening.entry->kind == Entry::Kind::library && opening.opener == nullptr) {
    // A host may supply a plug-in's symbols, but it cannot add a version to another library.
    hazard.reach = Reach::at_load;
    hazard.excuse = is_version ? Excuse::none : Excuse::optional;
  } else if (demand == Demand::plug_in) {
    hazard.reach = Reach::at_load;  // Its host is there, and has not supplied them.
  } else if (demand == Demand::optional) {
    // A handler is no excuse when the symbol is missing from another package: it was not written for that failure.
    if (!opening.guarded || opening.on_use || library == nullptr || library->package == nullptr) return;
    hazard.excuse = Excuse::none;
    hazard.reach = Reach::unknown;
  } else if (opening.entry->kind != Entry::Kind::program && facts::supplier_elsewhere(context, failure) != nullptr) {
    // That file may be made global by a load that analysis did not see.
    if (demand != Demand::required) hazard.excuse = Excuse::optional;
    if (!process.unresolved().empty() || !failing_file(failure)->in_target) hazard.reach = Reach::unknown;
  }
}

/// No host supplies a symbol that only differs from a linked library's by its ABI.
void explain_twin(Hazard& hazard, const File& file, const facts::Twin& twin) {
  if (hazard.excuse == Excuse::optional) hazard.excuse = Excuse::none;
  hazard.message = concat(owner_name(file), " and ", owner_name(*twin.file), " were built with different ", twin.what);
  hazard.difference = concat(file.label, " asks for ", demangle(twin.missing), ", and ", twin.file->label, " has ",
                             demangle(twin.defined));
  hazard.fix = concat("Build both with the same ", twin.cure, ", or install builds that were.");
  hazard.blame(*twin.file);
}

/// The import ends here, and what would fail after it is part of this finding.
void absorb_later_failures(Hazard& hazard, const process::Process& process, const process::Opening& opening) {
  if (opening.guarded || opening.entry == nullptr || opening.entry->kind != Entry::Kind::module) return;
  for (const auto& later : process.openings()) {
    if (later.get() == &opening || later->entry != opening.entry || later->guarded || later->result.failures.empty())
      continue;
    const File* file = failing_file(later->result.failures.front());
    if (file != nullptr && file->package == opening.entry->package)
      hazard.formerly(hazard.rule, concat("symbol ", facts::owner_identity(*file, *file)));
  }
}

Hazard report(const Context& context, const process::Process& process, const process::Opening& opening,
              const Failure& failure) {
  const File& file = *failing_file(failure);
  const File* library = facts::expected_supplier(context, failure);
  const bool is_version = failure.kind == Failure::Kind::missing_version;
  const auto cause = [&](const File* other) {
    return concat(is_version ? "version " : "symbol ", facts::owner_identity(file, other != nullptr ? *other : file));
  };
  Hazard hazard = failed_load(context, opening, "missing-symbol", cause(library));
  hazard.formerly(hazard.rule, cause(nullptr));
  for (const loader::Resolution& need : (*failure.attempt)[failure.at].needs) {
    if (need.file != nullptr && need.file->in_target) hazard.formerly(hazard.rule, cause(need.file));
  }
  absorb_later_failures(hazard, process, opening);
  weigh(context, process, opening, failure, library, hazard);
  const std::string first = demangle(failure.symbols.front());
  hazard.message = is_version ? concat(owner_name(file), " needs a newer ", base_name(failure.need.request),
                                       " than the one that it gets")
                              : concat(owner_name(file), " needs ", counted(failure.symbols.size(), "symbol"),
                                       " that no loaded library defines");
  hazard.effect = effect_of(opening, is_version ? concat("version `", first, "' not found")
                                                : concat(context.loader.missing_symbol_complaint, ": ", first));
  show_failure(hazard, context, opening, failure, "cannot be loaded");
  if (library != nullptr) {
    hazard.blame(*library).detail("gets", library->label);
    if (library->package != nullptr && !facts::same_owner(*library, file)) {
      hazard.fix = concat("Install releases of ", owner_name(file), " and ", owner_name(*library),
                          " that were built for each other, or rebuild ", owner_name(file), " against this one.");
    }
  }
  if (const auto twin = facts::twin_of_other_abi(context, *failure.attempt, failure.at, failure.symbols))
    explain_twin(hazard, file, *twin);
  for (const Name name : failure.symbols) hazard.symbol(file, name);
  hazard.yields_to = {"soname-collision"};
  hazard.follows_from = {"overwritten-file"};
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  const auto visit = [&](const process::Opening& opening, const Failure& failure) {
    if (failure.at == loader::none || failure.symbols.empty() || is_lost_to_collision(failure)) return;
    // Loose libraries are opened by hosts that supply what they lack.
    const Entry* entry = opening.entry;
    if (entry != nullptr && entry->kind == Entry::Kind::library && entry->reach != process::Certainty::certain) return;
    hazards.push_back(report(context, process, opening, failure));
  };
  for_each_failure(process, Failure::Kind::missing_version, visit);
  for_each_failure(process, Failure::Kind::missing_symbol, visit);
  // A function that is bound lazily is missed only when it is called.
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const File& file = process.file(index);
    const auto twin =
        facts::twin_of_other_abi(context, process.map(), index, facts::undefined_everywhere(context, file));
    if (!twin) continue;
    const facts::Route& route = facts::route_to(context, process, index, std::array{twin->missing});
    Hazard hazard("missing-symbol", Conflict::proven, route.reach,
                  concat("symbol ", facts::owner_identity(file, *twin->file)));
    hazard.calls = route.calls;
    hazard.effect = concat("the load or the first call fails: undefined symbol: ", demangle(twin->missing));
    hazard.show(process, index, "lacks it").symbol(file, twin->missing);
    explain_twin(hazard, file, *twin);
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace

extern const Check missing_symbol = {.inspect = inspect};

}  // namespace linkclash::check
