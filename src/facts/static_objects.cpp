#include "linkclash/facts/static_objects.hpp"

#include <unordered_set>

#include "linkclash/base/text.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using loader::File;

bool is_variable(const Symbol& symbol) {
  return symbol.defined && symbol.writable && symbol.type == binary::SymbolType::data &&
         !symbol.name.view().starts_with("_ZGV");
}

/// Whether the file's guard goes wherever its object goes.
bool shares_guard(const loader::Definition& definer, Name guard) {
  const auto guards = definer.file->object->definitions(guard);
  return !guards.empty() && guards.front()->linkage == definer.symbol->linkage &&
         (guards.front()->uses == 0) == (definer.symbol->uses == 0);
}

std::vector<Name> unguarded_names(const Context& context, const File& file) {
  std::vector<Name> names;
  std::ranges::transform(unguarded_objects(context, file), std::back_inserter(names), &Symbol::name);
  return names;
}

}  // namespace

Name guard_of(Name variable) {
  const std::string_view name = variable;
  return Name(name.starts_with("_Z") ? concat("_ZGV", name.substr(2)) : concat("_ZGV", name.size(), name));
}

const std::vector<const Symbol*>& unguarded_objects(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    std::vector<const Symbol*> found;
    if (file.object == nullptr) return found;
    for (const Symbol& symbol : file.object->symbols()) {
      if (symbol.uses == 0 || !is_variable(symbol)) continue;
      const auto definers = context.catalog.definers(symbol.name);
      if (definers.size() < 2) continue;
      const Name guard = guard_of(symbol.name);
      if (!std::ranges::all_of(definers, [&](const auto& definer) { return shares_guard(definer, guard); }))
        found.push_back(&symbol);
    }
    return found;
  });
}

bool destroys(const Context& context, const File& file, Name object) {
  if (file.object == nullptr) return false;
  // Code that names an object through a slot can be searched for, which is far quicker than decoding it all.
  const bool has_slot =
      has(file.object->definitions(object), true, [](const Symbol* symbol) { return symbol->uses != 0; });
  const auto& destroyed = context.memo.of(std::pair(&file, has_slot), [&] {
    const std::vector<Name> concerning = has_slot ? unguarded_names(context, file) : std::vector<Name>();
    const std::vector<Name> names = binary::initialisation(*file.object, concerning).destroyed_at_exit;
    return std::unordered_set<Name>(names.begin(), names.end());
  });
  return destroyed.contains(object);
}

binary::Holds what_it_holds(const Context& context, const File& file, Name object) {
  const auto& all = context.memo.of(&file, [&] {
    std::unordered_map<Name, binary::Holds> found;
    for (const auto& each : binary::constructions(*file.object, unguarded_names(context, file)))
      found.emplace(each.object, each.holds);
    return found;
  });
  const auto found = all.find(object);
  return found != all.end() ? found->second : binary::Holds::unknown;
}

}  // namespace linkclash::facts
