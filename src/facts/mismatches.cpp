#include "linkclash/facts/mismatches.hpp"

#include <map>

#include "comparison.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/base/version.hpp"
#include "linkclash/binary/references.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/releases.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;

Differences all_with(const std::vector<const Diversion*>& diversions, const std::string& difference) {
  Differences differences;
  for (const Diversion* diversion : diversions) differences.emplace_back(diversion->reference->name, difference);
  return differences;
}

/// Whether the victim still uses a part of the library that the captor lacks.
bool keeps_part_of(const Comparison& comparison, const ruleset::Library& library, const loader::File& intended) {
  return std::ranges::any_of(comparison.meeting.victim->object->symbols(), [&](const Symbol& symbol) {
    return symbol.uses != 0 && symbol.linkage == binary::Linkage::global && !comparison.by_name.contains(symbol.name) &&
           comparison.context.components.library_of(symbol.name) == &library && intended.object->defines(symbol.name);
  });
}

bool is_refused(const Comparison& comparison, const loader::File& intended, const Releases& releases) {
  if (releases.library == nullptr || releases.library->age_check.empty() ||
      !component::has_constant(*comparison.meeting.victim->object, releases.library->age_check))
    return false;
  if (releases.known()) return Version(releases.other) < Version(releases.one);
  // Such a library never drops a symbol, so a copy that lacks one is older.
  return std::ranges::any_of(intended.object->symbols(), [&](const Symbol& symbol) {
    return symbol.defined && comparison.context.components.library_of(symbol.name) == releases.library &&
           !comparison.meeting.captor->object->defines(symbol.name);
  });
}

/// On macOS the function that holds a static is coalesced with it, so the victim's code names only the function.
bool hands_out_state(const Comparison& comparison, const loader::Definition& function) {
  if (!comparison.context.loader.coalesces || function.symbol->type != binary::SymbolType::function) return false;
  return std::ranges::any_of(
      binary::references_of(*function.file->object, function.symbol->value, function.symbol->size).addressed,
      [&](Name name) {
        const MangledName& read = mangled(comparison.context, name);
        return read.is_local && read.kind == MangledName::Kind::variable && comparison.by_name.contains(name);
      });
}

/// Inline code is left out: it says nothing of which release's state and layouts the rest of a copy has.
void compare_releases(Comparison& comparison) {
  const Context& context = comparison.context;
  const loader::File& captor = *comparison.meeting.captor;
  std::map<std::string_view, std::vector<const Diversion*>> by_library;
  for (const auto* list : {&comparison.variables, &comparison.functions}) {
    for (const Diversion* diversion : *list) {
      const Symbol& own = *diversion->intended.symbol;
      const MangledName& name = mangled(context, own.name);
      const bool is_state = own.writable && name.kind == MangledName::Kind::variable && context.loader.coalesces;
      if (own.linkage != binary::Linkage::global && !is_state && !hands_out_state(comparison, diversion->intended))
        continue;
      const ruleset::Library* library = context.components.library_of(own.name);
      if (library != nullptr || name.is_cxx)
        by_library[library != nullptr ? library->name : name.scope].push_back(diversion);
    }
  }
  for (const auto& [title, diversions] : by_library) {
    const loader::Definition& sample = diversions.front()->intended;
    const Releases releases =
        releases_of(context, context.components.library_of(sample.symbol->name), *sample.file, captor);
    if (is_refused(comparison, *sample.file, releases)) {
      comparison.add(Mismatch::Kind::too_old,
                     all_with(diversions, concat(comparison.meeting.victim->label, " refuses an older ", title,
                                                 " than it was built for, and ", captor.label, " is one")));
    } else if (releases.incompatible()) {
      const bool is_split = sample.symbol->linkage == binary::Linkage::global &&
                            keeps_part_of(comparison, *releases.library, *sample.file);
      comparison.add(is_split ? Mismatch::Kind::abi_split : Mismatch::Kind::release,
                     all_with(diversions, concat(title, ' ', releases.one, " in ", sample.file->label, ", ",
                                                 releases.other, " in ", captor.label)));
    } else if (!releases.known() && mangled(context, sample.symbol->name).is_cxx) {
      const std::string names = difference_in_names(context, *sample.file, captor, sample.symbol->name);
      if (!names.empty()) comparison.add(Mismatch::Kind::release, all_with(diversions, names));
    }
  }
}

/// A library with no signature still says in its SONAME when it has broken its ABI.
void compare_sonames(Comparison& comparison) {
  const loader::File& captor = *comparison.meeting.captor;
  const std::string captors_abi = abi_number(captor);
  if (captors_abi.empty()) return;
  const Name captors_soname = captor.object->header().soname;
  const std::string library = stable_file_name(captors_soname);
  Differences differences;
  for (const Diversion* diversion : comparison.functions) {
    const auto& [file, own] = diversion->intended;
    if (own->linkage != binary::Linkage::global) continue;
    const Name soname = file->object->header().soname;
    const std::string abi = abi_number(*file);
    if (abi.empty() || abi == captors_abi || stable_file_name(soname) != library) continue;
    if (comparison.context.components.library_of(own->name) != nullptr) continue;
    differences.emplace_back(own->name, concat(own->name, " is meant for ", soname, ", and lands in ", captors_soname));
  }
  comparison.add(Mismatch::Kind::release, differences);
}

std::vector<Mismatch> compare(const Context& context, const process::Process& process, const Meeting& meeting) {
  Comparison comparison{context, process, meeting};
  for (const Diversion& diversion : meeting.diversions) {
    const Symbol& own = *diversion.intended.symbol;
    if (own.absolute || diversion.actual->absolute || !is_library_name(context, own.name)) continue;
    (own.type == binary::SymbolType::function ? comparison.functions : comparison.variables).push_back(&diversion);
    comparison.by_name.emplace(own.name, &diversion);
  }
  compare_meanings(comparison);
  compare_variables(comparison);
  compare_functions(comparison);
  compare_releases(comparison);
  compare_sonames(comparison);
  return std::move(comparison.found);
}

}  // namespace

void Comparison::add(Mismatch::Kind kind, const Differences& differences) {
  if (differences.empty()) return;
  Mismatch& mismatch = found.emplace_back(Mismatch{kind});
  for (const auto& [name, difference] : differences) mismatch.symbols.push_back(name);
  mismatch.route = route_to(context, process, meeting.from, mismatch.symbols);
  const auto reached = std::ranges::find(differences, mismatch.route.symbol, &Differences::value_type::first);
  const auto place = reached != differences.end() ? reached - differences.begin() : 0;
  mismatch.difference = differences[static_cast<std::size_t>(place)].second;
  std::rotate(mismatch.symbols.begin(), mismatch.symbols.begin() + place, mismatch.symbols.begin() + place + 1);
}

const std::vector<Route>& Comparison::uses_of(std::span<const Name> symbols) const {
  // Past this a proof may be missed, but the mismatch that prompted the search is reported all the same.
  constexpr std::size_t most_places = 48;
  return routes_to(context, process, meeting.from, symbols, most_places);
}

const std::vector<Mismatch>& mismatches_at(const Context& context, const process::Process& process,
                                           const Meeting& meeting) {
  // Processes share the result when they have the same users of the victim, with as many contested bindings.
  std::vector<std::size_t> key = {meeting.captor->id, meeting.diversions.size()};
  for (const loader::Index each : with_users(process.map(), meeting.from)) {
    key.insert(key.end(), {process.file(each).id, process.map().contested(each).size()});
  }
  return context.memo.of(key, [&] { return compare(context, process, meeting); });
}

}  // namespace linkclash::facts
