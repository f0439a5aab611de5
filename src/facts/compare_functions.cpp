// The functions that a file gets in place of the ones that it was linked against.
//
// A C library that is replaced whole is harmless, however its private structures differ, because the caller never looks
// inside them. So a C function counts only where an object is seen to pass through both copies. C++ puts a class's
// layout into its users' code, so there any disagreement counts.
#include <set>

#include "comparison.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/references.hpp"
#include "linkclash/facts/behaviours.hpp"
#include "linkclash/facts/releases.hpp"

namespace linkclash::facts {
namespace {

using binary::Call;
using binary::Symbol;
using loader::File;

struct Dispute {
  const Diversion* diversion = nullptr;
  Disagreement about;
};

std::string describe(const Dispute& dispute, const File& captor) {
  const auto& [file, symbol] = dispute.diversion->intended;
  const auto& [object, own, other] = dispute.about;
  if (object == 0) {
    return concat(demangle(symbol->name), " works on blocks of ", own, " bytes in ", file->label, ", and of ", other,
                  " in ", captor.label);
  }
  return concat(demangle(symbol->name), " uses byte ", own, " of its argument ", object, " in ", file->label,
                ", and byte ", other, " in ", captor.label);
}

/// The function of the intended copy that the same object comes from or goes to, if there is one.
std::string_view partner_of(const Comparison& comparison, const binary::Behaviour& caller, binary::Place object,
                            const File& intended) {
  for (const Call& call : caller.calls) {
    const Name name(call.callee);
    if (comparison.by_name.contains(name) || !is_library_name(comparison.context, name)) continue;
    const std::vector<const Symbol*> definitions = intended.object->definitions(name);
    if (definitions.empty() || comparison.meeting.captor->object->defines(name)) continue;
    if (object == binary::Place{binary::origin_of_result(name)}) return call.callee;
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
      if (call.arguments.at(index) != object) continue;
      if (uses(deep_behaviour(comparison.context, intended, definitions.front()->value),
               binary::origin_of_argument(index)))
        return call.callee;
    }
  }
  return {};
}

/// Whether the caller's own code uses the very field that the replacement knows nothing of.
bool uses_disputed_field(const binary::Behaviour& caller, binary::Place object, const Dispute& dispute) {
  object.offset += dispute.about.one;
  return has(caller.filled_locals, object) || std::ranges::any_of(caller.touches, [&](const binary::Touch& touch) {
           return touch.size != 0 && touch.place == object;
         });
}

void find_crossing(Comparison& comparison, const std::unordered_map<Name, Dispute>& disputes,
                   const std::vector<Name>& names) {
  const Meeting& meeting = comparison.meeting;
  for (const Route& route : comparison.uses_of(names)) {
    if (route.function == 0) continue;
    const binary::Behaviour& caller = own_behaviour(comparison.context, *meeting.victim, route.function);
    for (const Call& call : caller.calls) {
      const auto found = disputes.find(Name(call.callee));
      if (found == disputes.end()) continue;
      const Dispute& dispute = found->second;
      const binary::Place object = call.arguments.at(dispute.about.object - binary::origin_of_argument(0));
      if (object.origin == 0) continue;
      const std::string_view partner = partner_of(comparison, caller, object, *dispute.diversion->intended.file);
      if (partner.empty() && !uses_disputed_field(caller, object, dispute)) continue;
      Route crossing = route;
      crossing.calls.back() = demangle(found->first);
      const std::string difference =
          concat(describe(dispute, *meeting.captor), "; the same object also passes through ",
                 partner.empty() ? "the caller's own code" : demangle(partner));
      comparison.found.push_back({Mismatch::Kind::crossing, {found->first}, difference, crossing});
      return;
    }
  }
}

/// The fields, past the first, that a function uses of what `maker` returns, as if they were of its first argument.
std::set<binary::Touch> fields_of_result(const binary::Behaviour& caller, std::string_view maker) {
  std::set<binary::Touch> fields;
  for (const binary::Touch& touch : caller.touches) {
    if (touch.place.origin == binary::origin_of_result(maker) && touch.size != 0 && touch.place.offset > 0)
      fields.insert({{binary::origin_of_argument(0), touch.place.offset}, touch.size});
  }
  return fields;
}

/// Whether the intended build of a function uses all of the fields, and the replacement has others in their place.
bool moves_fields(const Comparison& comparison, const Diversion& diversion, const std::set<binary::Touch>& fields) {
  const binary::Behaviour& own =
      own_behaviour(comparison.context, *diversion.intended.file, diversion.intended.symbol->value);
  if (!std::ranges::includes(own.touches, fields)) return false;
  const binary::Behaviour& other =
      deep_behaviour(comparison.context, *comparison.meeting.captor, diversion.actual->value);
  const auto is_unknown_to_own = [&](const binary::Touch& touch) {
    return touch.place.origin == binary::origin_of_argument(0) && touch.size != 0 && !own.touches.contains(touch);
  };
  return other.is_complete && !std::ranges::includes(other.touches, fields) &&
         std::ranges::any_of(other.touches, is_unknown_to_own);
}

/// The victim's own code looks inside what a replaced C function returns, where the replacement keeps other things.
void find_inspected_result(Comparison& comparison) {
  const Meeting& meeting = comparison.meeting;
  std::vector<Name> names;
  for (const Diversion* diversion : comparison.functions) {
    if (!mangled(comparison.context, diversion->reference->name).is_cxx) names.push_back(diversion->reference->name);
  }
  // In a library that others need, the code that looks inside is the library's own, and is replaced with the rest.
  // A larger file takes too long to walk for this alone.
  constexpr std::size_t largest = 2 << 20;
  if (names.empty() || meeting.victim->object->content().size() > largest ||
      with_users(comparison.process.map(), meeting.from).size() > 1)
    return;
  for (const Route& route : comparison.uses_of(names)) {
    if (route.function == 0) continue;
    const binary::Behaviour& caller = own_behaviour(comparison.context, *meeting.victim, route.function);
    for (const Call& call : caller.calls) {
      const Name maker(call.callee);
      // One field tells nothing of which structure it is in.
      const std::set<binary::Touch> fields =
          comparison.by_name.contains(maker) ? fields_of_result(caller, maker) : std::set<binary::Touch>();
      if (fields.size() < 2) continue;
      const auto user = std::ranges::find_if(
          names, [&](Name name) { return moves_fields(comparison, *comparison.by_name.at(name), fields); });
      if (user == names.end()) continue;
      Route crossing = route;
      crossing.calls.back() = maker.str();
      const std::string difference =
          concat(meeting.victim->label, " uses byte ", fields.begin()->place.offset, " of what ", maker,
                 " returns, as its own ", *user, " does, and that of ", meeting.captor->label, " does not");
      comparison.found.push_back({Mismatch::Kind::crossing, {maker}, difference, crossing});
      return;
    }
  }
}

/// A type that the replacement throws, and that the victim has never heard of and so cannot catch.
std::string_view strange_exception(const Comparison& comparison, const Diversion& diversion) {
  static const Name throws("__cxa_throw");
  const File& captor = *comparison.meeting.captor;
  const binary::Object& victim = *comparison.meeting.victim->object;
  if (!has(binary::references_of(*captor.object, diversion.actual->value).called, throws)) return {};
  const auto& [file, own] = diversion.intended;
  for (const std::string_view type : own_behaviour(comparison.context, captor, diversion.actual->value).thrown) {
    const Name name(type);
    if (!is_library_name(comparison.context, name) || victim.defines(name) || victim.imports(name)) continue;
    const binary::Behaviour& intended = deep_behaviour(comparison.context, *file, own->value);
    if (intended.is_complete && !has(intended.calls, throws.view(), &Call::callee)) return type;
  }
  return {};
}

}  // namespace

void compare_functions(Comparison& comparison) {
  const File& captor = *comparison.meeting.captor;
  Differences layouts;
  Differences exceptions;
  std::unordered_map<Name, Dispute> disputes;
  std::vector<Name> disputed;
  // Two builds of one release differ only by their options, so a sample of their functions is enough.
  constexpr std::size_t sample_size = 100;
  const std::size_t stride = std::max<std::size_t>(comparison.functions.size() / sample_size, 1);
  std::size_t place = 0;
  for (const Diversion* diversion : comparison.functions) {
    if (diversion->actual->type != binary::SymbolType::function) continue;
    if (place++ % stride != 0 && name_one_release(*diversion->intended.file, captor)) continue;
    const Name name = diversion->reference->name;
    const bool is_cxx = mangled(comparison.context, name).is_cxx;
    if (const auto about = disagreement(comparison.context, diversion->intended, {&captor, diversion->actual})) {
      // When the intended library is not loaded, only the replacement allocates these blocks, so their size is private.
      if (about->object == 0 && comparison.process.map().index_of(*diversion->intended.file) == loader::none) continue;
      const Dispute dispute{diversion, *about};
      if (is_cxx) layouts.emplace_back(name, describe(dispute, captor));
      if (about->object == 0) continue;
      disputes.emplace(name, dispute);
      disputed.push_back(name);
    } else if (const std::string_view type = is_cxx ? strange_exception(comparison, *diversion) : ""; !type.empty()) {
      exceptions.emplace_back(name, concat(demangle(name), " throws in ", captor.label, " alone, and ",
                                           comparison.meeting.victim->label, " has no ", demangle(type)));
    }
  }
  const std::size_t found = comparison.found.size();
  if (!disputed.empty()) find_crossing(comparison, disputes, disputed);
  if (comparison.found.size() == found) find_inspected_result(comparison);
  comparison.add(Mismatch::Kind::layout, layouts);
  comparison.add(Mismatch::Kind::exception, exceptions);
}

}  // namespace linkclash::facts
