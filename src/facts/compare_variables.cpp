// The variables and tables that two files share: their sizes, what they point to, and how each file's code uses them.
#include "comparison.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/references.hpp"
#include "linkclash/facts/behaviours.hpp"
#include "linkclash/facts/providers.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using loader::File;
using Kind = MangledName::Kind;

/// Goes by the name, because older Mach-O files keep vtables and type information in writable data.
bool is_variable(const Context& context, const Symbol& symbol) {
  const Kind kind = mangled(context, symbol.name).kind;
  return kind == Kind::variable || kind == Kind::other;
}

bool is_state(const Context& context, const Symbol& symbol) {
  return (symbol.writable || symbol.type == binary::SymbolType::tls) && is_variable(context, symbol);
}

/// Only state and vtables count. A constant string, such as a version, is read up to its terminator whatever its size.
bool has_two_sizes(const Context& context, const Diversion& diversion) {
  const Symbol& own = *diversion.intended.symbol;
  const bool has_layout = is_state(context, own) || mangled(context, own.name).kind == Kind::vtable;
  // Mach-O records no sizes, and the distance to the next symbol takes in whatever was stripped.
  const bool are_exact = diversion.intended.file->object->header().format == binary::Format::elf;
  return has_layout && are_exact && own.size != 0 && diversion.actual->size != 0 && own.size != diversion.actual->size;
}

void find_overrun(Comparison& comparison, const std::vector<Name>& smaller) {
  for (const Route& route : comparison.uses_of(smaller)) {
    if (route.function == 0) continue;
    const std::uint32_t size = comparison.by_name.at(route.symbol)->actual->size;
    const binary::Origin variable = binary::origin_of_variable(route.symbol);
    for (const binary::Touch& touch :
         own_behaviour(comparison.context, *comparison.meeting.victim, route.function).touches) {
      if (touch.place.origin != variable || touch.size == 0 || touch.place.offset + touch.size <= size) continue;
      const std::string difference =
          concat(comparison.meeting.victim->label, " uses byte ", touch.place.offset + touch.size - 1, " of ",
                 demangle(route.symbol), ", which has ", size, " in ", comparison.meeting.captor->label);
      comparison.found.push_back({Mismatch::Kind::overrun, {route.symbol}, difference, route});
      return;
    }
  }
}

void compare_sizes(Comparison& comparison) {
  Differences resized;
  std::vector<Name> smaller;
  for (const Diversion* diversion : comparison.variables) {
    if (!has_two_sizes(comparison.context, *diversion)) continue;
    const auto& [file, own] = diversion->intended;
    resized.emplace_back(own->name, concat(demangle(own->name), " has ", own->size, " bytes in ", file->label, ", and ",
                                           diversion->actual->size, " in ", comparison.meeting.captor->label));
    if (diversion->actual->size < own->size) smaller.push_back(own->name);
  }
  if (!smaller.empty()) find_overrun(comparison, smaller);
  comparison.add(Mismatch::Kind::resized, resized);
}

/// A shared table may point to code and state that are not shared. The victim's objects then reach the captor's code,
/// which checks them against the wrong state. Protobuf's parse tables point to its parser and its default messages so.
void find_tied_tables(Comparison& comparison) {
  const Meeting& meeting = comparison.meeting;
  const loader::LinkMap& map = comparison.process.map();
  Differences tied;
  for (const Diversion* diversion : comparison.variables) {
    const Symbol& table = *diversion->actual;
    if (!diversion->reference->defined || table.size == 0 || table.type == binary::SymbolType::tls) continue;
    if (!is_variable(comparison.context, table)) continue;
    Name state;
    bool has_code = false;
    for (const Name name : binary::references_of(*meeting.captor->object, table.value, table.size).addressed) {
      const std::vector<const Symbol*> own = meeting.victim->object->definitions(name);
      if (own.empty() || provider(map, meeting.from, name) != meeting.from ||
          provider(map, meeting.to, name) != meeting.to)
        continue;
      if (is_state(comparison.context, *own.front())) state = name;
      has_code = has_code || own.front()->type == binary::SymbolType::function;
    }
    if (state.empty() || !has_code) continue;
    tied.emplace_back(
        table.name, concat("the shared ", demangle(table.name), " points to the code and the ", demangle(state), " of ",
                           meeting.captor->label, ", while ", meeting.victim->label, " keeps its own"));
  }
  comparison.add(Mismatch::Kind::tied, tied);
}

Name first_among(const std::vector<Name>& names, const std::unordered_map<Name, Name>& sought) {
  const auto found = std::ranges::find_if(names, [&](Name name) { return sought.contains(name); });
  return found != names.end() ? *found : Name();
}

/// Each file may keep its own build of a function, and both builds then work on one variable.
void compare_users(Comparison& comparison) {
  const Context& context = comparison.context;
  const File& victim = *comparison.meeting.victim;
  const File& captor = *comparison.meeting.captor;
  std::unordered_map<Name, Name> ways;  // To each variable: itself, or a shared function that hands it out.
  for (const Diversion* diversion : comparison.variables) {
    const Symbol& own = *diversion->reference;
    if (own.defined && is_state(context, own)) ways.emplace(own.name, own.name);
  }
  if (ways.empty()) return;
  const std::unordered_map<Name, Name> variables = ways;
  for (const Diversion* diversion : comparison.functions) {
    if (!diversion->reference->defined) continue;
    const Name variable = first_among(
        binary::references_of(*victim.object, diversion->reference->value, diversion->reference->size).addressed,
        variables);
    if (!variable.empty() && mangled(context, variable).is_local) ways.emplace(diversion->reference->name, variable);
  }

  Differences differences;
  Differences overruns;
  std::unordered_set<Name> disputed;
  for (const Symbol& own : victim.object->symbols()) {
    if (!own.defined || own.type != binary::SymbolType::function) continue;
    const auto definers = context.catalog.definers(own.name);
    const auto twin = std::ranges::find(definers, &captor, &loader::Definition::file);
    if (twin == definers.end()) continue;
    const binary::References references = binary::references_of(*victim.object, own.value, own.size);
    const Name variable = first_among(references.addressed, variables);
    const Name way = variable.empty() ? first_among(references.called, ways) : variable;
    if (way.empty() || disputed.contains(way)) continue;
    const binary::Origin object = variable.empty() ? binary::origin_of_result(way) : binary::origin_of_variable(way);
    const auto found =
        disagreement(context, {&victim, &own}, *twin, std::array{object, binary::origin_of_field(object, 0)});
    if (!found || found->object == 0) continue;
    disputed.insert(way);
    differences.emplace_back(way, concat(demangle(own.name), " uses byte ", found->one, " of ", demangle(ways.at(way)),
                                         " in ", victim.label, ", and byte ", found->other, " in ", captor.label));
    // Even where sizes are not recorded, a variable ends before the next symbol.
    const std::int64_t room = comparison.by_name.at(ways.at(way))->actual->size;
    if (found->object == object && room != 0 && found->one >= room) overruns.push_back(differences.back());
  }
  comparison.add(Mismatch::Kind::overrun, overruns);
  comparison.add(Mismatch::Kind::layout, differences);
}

}  // namespace

void compare_variables(Comparison& comparison) {
  compare_sizes(comparison);
  find_tied_tables(comparison);
  compare_users(comparison);
}

}  // namespace linkclash::facts
