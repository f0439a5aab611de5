#include "linkclash/facts/families.hpp"

#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using binary::SymbolType;
using loader::Index;

bool uses(const Context& context, const loader::File& file, const Symbol& function, const Symbol& used) {
  if (function.type != SymbolType::function) return false;
  // Decoding does not show thread-local variables, but a family's functions are what they are there for.
  if (used.type == SymbolType::tls) return true;
  return has(context.memo.of(&function, [&] { return binary::symbols_used_by(*file.object, function); }), used.name);
}

}  // namespace

const ruleset::Family* family_of(const Context& context, Name name) {
  return context.memo.of(name, [&]() -> const ruleset::Family* {
    const ruleset::Library* library = context.components.library_of(name);
    if (library == nullptr) return nullptr;
    const auto found =
        std::ranges::find_if(library->families, [&](const auto& family) { return matches_any(family.symbols, name); });
    return found != library->families.end() ? &*found : nullptr;
  });
}

const std::vector<FamilyCalls>& family_calls(const Context& context, const loader::File& file) {
  return context.memo.of(&file, [&] {
    std::vector<FamilyCalls> all;
    for (const Symbol& symbol : file.object->symbols()) {
      const ruleset::Family* family = symbol.defined || symbol.uses == 0 ? nullptr : family_of(context, symbol.name);
      if (family == nullptr) continue;
      auto calls = std::ranges::find(all, family, &FamilyCalls::family);
      if (calls == all.end()) calls = all.insert(calls, {context.components.library_of(symbol.name), family});
      calls->references.push_back(&symbol);
    }
    return all;
  });
}

std::map<Index, Name> implementations(const Context& context, const process::Process& process, Index caller,
                                      const FamilyCalls& calls) {
  std::map<Index, Name> reached;
  for (const Symbol* reference : calls.references) {
    // A function that hands its work to a captured member of its family is implemented by the captor.
    std::vector<loader::Binding> steps = {process.map().bind(caller, *reference)};
    for (std::size_t next = 0; next < steps.size(); ++next) {
      const loader::Binding step = steps[next];
      if (step.definition == nullptr) continue;
      bool forwards = false;
      for (const loader::Binding& inner : process.map().contested(step.to)) {
        if (!inner.reference->defined || family_of(context, inner.reference->name) != calls.family) continue;
        if (!uses(context, process.file(step.to), *step.definition, *inner.reference)) continue;
        forwards = true;
        if (!has(steps, inner.definition, &loader::Binding::definition)) steps.push_back(inner);
      }
      if (!forwards) reached.emplace(step.to, reference->name);
    }
  }
  for (const loader::Resolution& need : process.map()[caller].needs) {
    if (!calls.family->shared_with_needs || need.index == loader::none || need.file->object == nullptr) continue;
    for (const FamilyCalls& others : family_calls(context, *need.file)) {
      const loader::Binding binding = process.map().bind(need.index, *others.references.front());
      if (others.family == calls.family && binding.definition != nullptr)
        reached.emplace(binding.to, calls.references.front()->name);
    }
    // The rest of the library itself goes where its own references were bound when it was loaded.
    for (const Symbol* reference : calls.references) {
      for (const Symbol* own : need.file->object->definitions(reference->name)) {
        const loader::Index to = own->uses != 0 ? process.map().bind(need.index, *own).to : loader::none;
        if (to != loader::none) reached.emplace(to, reference->name);
      }
    }
  }
  return reached;
}

const Route& route_of_use(const Context& context, const process::Process& process, Index caller,
                          std::array<Name, 2> names) {
  const auto& known = context.memo.of(std::tuple(process.file(caller).id, names[0].id(), names[1].id()),
                                      [] { return std::make_shared<Route>(); });
  if (known->reach < Reach::on_use) *known = route_to(context, process, caller, names);
  return *known;
}

}  // namespace linkclash::facts
