// Two definitions of one name that were never meant to be one thing.

#include <algorithm>
#include <unordered_set>

#include "comparison.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/constants.hpp"
#include "linkclash/binary/references.hpp"
#include "linkclash/facts/meetings.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/runtimes.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using binary::SymbolType;
using loader::File;

bool is_variable(const Symbol& symbol) { return symbol.type == SymbolType::data && symbol.writable; }

bool is_of_python(Name name) { return name.view().starts_with("Py") || name.view().starts_with("_Py"); }

std::vector<Name> callees_of(const File& file, const Symbol& function) {
  std::vector<Name> names = binary::references_of(*file.object, function.value, function.size).called;
  // The compiler adds these to any function.
  std::erase_if(names, [](Name name) { return name.view().starts_with("__"); });
  return names;
}

bool uses_python(const File& file, const Symbol& function) {
  const binary::References found = binary::references_of(*file.object, function.value, function.size);
  return std::ranges::any_of(found.called, is_of_python) || std::ranges::any_of(found.addressed, is_of_python);
}

/// Whether a module's set-up does nothing but call the function.
bool is_whole_set_up(const Context& context, const File& module, Name function) {
  return function == context.memo.of(&module, [&] {
    const std::vector<std::uint64_t> roots = binary::module_functions(*module.object);
    const binary::References found =
        roots.size() == 1 ? binary::references_of(*module.object, roots.front()) : binary::References();
    return found.called.size() == 1 && found.calls.empty() ? found.called.front() : Name();
  });
}

bool knows_python(const Context& context, const File& file) {
  return context.memo.of(&file,
                         [&] { return std::ranges::any_of(file.object->symbols(), is_of_python, &Symbol::name); });
}

/// Why the replacement cannot be what was meant, or nothing.
std::string miscast(const Comparison& comparison, const Diversion& diversion) {
  const File& captor = *comparison.meeting.captor;
  const auto& [file, own] = diversion.intended;
  const auto say = [&](std::string_view here, std::string_view there) {
    return concat(demangle(own->name), here, diversion.intended.file->label, there, captor.label);
  };
  if (is_variable(*own) && diversion.actual->type == SymbolType::function)
    return say(" is a variable in ", ", and a function in ");
  if (own->type != SymbolType::function) return {};
  if (is_variable(*diversion.actual)) return say(" is a function in ", ", and a variable in ");
  if (!same_owner(*file, captor) && is_whole_set_up(comparison.context, *comparison.meeting.victim, own->name))
    return say(" sets up the module of ", ", and sets up another again in ");
  if (own->linkage == binary::Linkage::global && knows_python(comparison.context, *file) &&
      !knows_python(comparison.context, captor) && comparison.context.components.library_of(own->name) == nullptr &&
      uses_python(*file, *own))
    return say(" works on Python objects in ", ", and knows nothing of Python in ");
  return {};
}

/// Functions that fetch something from Python into a variable of their own file, as NumPy's import_array does. The
/// replacement fills another file's, and the victim's other code still reads its own.
Differences stranding(const Comparison& comparison) {
  static const std::array fetches = {Name("PyImport_ImportModule"), Name("PyCapsule_Import"),
                                     Name("PyCapsule_GetPointer")};
  const File& victim = *comparison.meeting.victim;
  const binary::Object& object = *victim.object;
  Differences found;
  if (!knows_python(comparison.context, victim) || !binary::has_references(object)) return found;
  std::unordered_set<std::uint64_t> replaced;
  for (const Diversion* diversion : comparison.functions) replaced.insert(diversion->reference->value);
  for (const Diversion* diversion : comparison.functions) {
    const Symbol& own = *diversion->reference;
    if (!own.defined || own.linkage != binary::Linkage::global || is_of_python(own.name)) continue;
    // The fetch is often a static function of its own.
    std::vector<std::uint64_t> parts = binary::references_of(object, own.value, own.size).calls;
    parts.push_back(own.value);
    const auto is_other = [&](std::uint64_t user) { return !replaced.contains(user) && !has(parts, user); };
    const auto is_hidden_variable = [&](std::uint64_t constant) {
      return constant > own.value && constant % sizeof(void*) == 0 && object.bytes_at(constant).empty() &&
             std::ranges::any_of(binary::users_of(object, constant), is_other);
    };
    const auto is_own_variable = [&](Name name) {
      const std::vector<const Symbol*> definitions = object.definitions(name);
      return !definitions.empty() && is_variable(*definitions.front()) && !comparison.by_name.contains(name) &&
             std::ranges::any_of(binary::users_of(object, std::array{name}), is_other);
    };
    const auto fills_variable = [&](std::uint64_t part) {
      const binary::References used = binary::references_of(object, part);
      return std::ranges::find_first_of(used.called, fetches) != used.called.end() &&
             (std::ranges::any_of(used.addressed, is_own_variable) ||
              std::ranges::any_of(binary::constants_in(object, part), is_hidden_variable));
    };
    if (std::ranges::any_of(parts, fills_variable))
      found.emplace_back(own.name, concat(demangle(own.name), " would fill a variable of ", victim.label,
                                          ", and fills that of ", comparison.meeting.captor->label));
  }
  return found;
}

/// This only indicates. Jansson and json-c have 2 of Jansson's 67 functions in common, where a copy of a library, even
/// of a part that a linker chose, has far more.
bool is_other_library(const Context& context, const File& intended, const File& captor) {
  constexpr std::size_t parts = 10;
  return context.memo.of(std::pair(&intended, &captor), [&] {
    std::size_t own = 0;
    std::size_t common = 0;
    for (const Symbol& symbol : intended.object->symbols()) {
      if (!symbol.defined || symbol.type != SymbolType::function || symbol.name.view().starts_with('_')) continue;
      ++own;
      common += static_cast<std::size_t>(captor.object->defines(symbol.name));
    }
    return common * parts < own;
  });
}

/// Two builds of one function call some of the same functions.
bool are_strangers(const Comparison& comparison, const Diversion& diversion) {
  const Symbol& own = *diversion.intended.symbol;
  if (matches_any(comparison.context.rules.runtimes.replaceable, own.name) ||
      mangled(comparison.context, own.name).is_cxx || comparison.context.components.library_of(own.name) != nullptr)
    return false;
  const File& captor = *comparison.meeting.captor;
  if (binary::is_same_code(*diversion.intended.file->object, own, *captor.object, *diversion.actual)) return false;
  // A program may replace a few of a library's functions on purpose.
  if (!diversion.reference->defined && comparison.meeting.to != 0 &&
      is_other_library(comparison.context, *diversion.intended.file, captor))
    return true;
  const std::vector<Name> ones = callees_of(*diversion.intended.file, own);
  const std::vector<Name> others = callees_of(captor, *diversion.actual);
  return !ones.empty() && !others.empty() && std::ranges::find_first_of(ones, others) == ones.end();
}

}  // namespace

void compare_meanings(Comparison& comparison) {
  const File& captor = *comparison.meeting.captor;
  const ruleset::Runtimes& runtimes = comparison.context.rules.runtimes;
  if (!binary::has_references(*captor.object)) return;
  Differences wrong;
  for (const auto* list : {&comparison.variables, &comparison.functions}) {
    for (const Diversion* diversion : *list) {
      if (std::string why = miscast(comparison, *diversion); !why.empty())
        wrong.emplace_back(diversion->reference->name, std::move(why));
    }
  }
  comparison.add(Mismatch::Kind::miscast, wrong);

  comparison.add(Mismatch::Kind::stranded, stranding(comparison));
  // An installed package has been tested beside the libraries that the process starts with.
  if (is_installed(*comparison.meeting.victim) && comparison.process.opening_of(comparison.meeting.to).first_new == 0)
    return;
  const bool is_c_library = facts::is_c_library(comparison.context, captor);
  // If any function that they share could be one function, the files may hold two releases of one library.
  const bool are_unrelated =
      !is_c_library && std::ranges::all_of(comparison.functions, [&](const Diversion* diversion) {
        return are_strangers(comparison, *diversion);
      });
  Differences namesakes;
  for (const Diversion* diversion : comparison.functions) {
    const Name name = diversion->reference->name;
    if (are_unrelated || (is_c_library && has(runtimes.everyday_names, name)))
      namesakes.emplace_back(name, concat(diversion->intended.file->label, " and ", captor.label,
                                          " have unrelated functions named ", name));
  }
  comparison.add(Mismatch::Kind::namesake, namesakes);
}

}  // namespace linkclash::facts
