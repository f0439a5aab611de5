#include "linkclash/facts/heaps.hpp"

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"

namespace linkclash::facts {
namespace {

struct Functions {
  std::vector<Name> allocating;  ///< Lowest level first.
  std::vector<Name> releasing;
};

const Functions& functions(const Context& context) {
  return context.memo.once([&] {
    Functions all;
    for (const ruleset::Allocator& allocator : context.rules.runtimes.allocators) {
      all.allocating.insert(all.allocating.end(), allocator.allocates.begin(), allocator.allocates.end());
      all.releasing.insert(all.releasing.end(), allocator.releases.begin(), allocator.releases.end());
    }
    return all;
  });
}

/// What a definition does with its work. With neither field set, it leaves it to the C library.
struct Handling {
  bool has_own_heap = false;
  Name delegate;  ///< The allocation function that it calls.
};

Handling find_handling(const Context& context, const binary::Object& object, const binary::Symbol& definition) {
  const ruleset::SystemHeap& system = context.rules.runtimes.system_heap;
  const Arch arch = object.header().arch;
  // Code that cannot be read gets the benefit of the doubt.
  if (definition.reexported || (arch != Arch::x86_64 && arch != Arch::aarch64)) return {};
  if (std::ranges::any_of(system.marks, [&](Name name) { return object.defines(name); })) return {};

  const Functions& known = functions(context);
  const std::vector<Name> used = binary::symbols_used_by(object, definition);
  for (const Name name : has(known.releasing, definition.name) ? known.releasing : known.allocating) {
    if (name == definition.name) break;
    if (has(used, name)) return {.delegate = name};
  }
  return {.has_own_heap = std::ranges::none_of(system.reached_through, [&](Name name) { return has(used, name); })};
}

const Handling& handling_of(const Context& context, const binary::Object& object, const binary::Symbol& definition) {
  return context.memo.of(&definition, [&] { return find_handling(context, object, definition); });
}

const binary::Symbol* reference_to(const Context& context, const loader::File& file, Name function) {
  if (file.object == nullptr) return nullptr;
  const auto& references = context.memo.of(&file, [&] {
    const Functions& known = functions(context);
    std::vector<const binary::Symbol*> found;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (symbol.uses != 0 && (has(known.allocating, symbol.name) || has(known.releasing, symbol.name)))
        found.push_back(&symbol);
    }
    return found;
  });
  const auto found = std::ranges::find(references, function, &binary::Symbol::name);
  return found != references.end() ? *found : nullptr;
}

}  // namespace

bool has_own_heap(const Context& context, const loader::File& file, Name function) {
  return file.object != nullptr &&
         std::ranges::any_of(file.object->definitions(function), [&](const binary::Symbol* definition) {
           return handling_of(context, *file.object, *definition).has_own_heap;
         });
}

bool is_allocator(const Context& context, const loader::File& file) {
  return context.memo.of(&file, [&] {
    return std::ranges::any_of(context.rules.runtimes.allocators, [&](const ruleset::Allocator& allocator) {
      return has_own_heap(context, file, allocator.allocates.front());
    });
  });
}

std::optional<Heap> heap_reached_by(const Context& context, const loader::LinkMap& map, loader::Index caller,
                                    Name function) {
  std::optional<Heap> heap;
  // Each delegate is of a lower level than the last, so this ends.
  while (const binary::Symbol* reference = reference_to(context, *map[caller].file, function)) {
    const loader::Binding binding = map.bind(caller, *reference);
    if (binding.to == loader::none) return std::nullopt;
    (heap ? *heap : heap.emplace()).route.push_back(binding.to);
    if (binding.definition == nullptr) break;
    const Handling& handling = handling_of(context, *map[binding.to].file->object, *binding.definition);
    if (handling.has_own_heap) heap->owner = binding.to;
    function = handling.delegate;
    caller = binding.to;
  }
  return heap;
}

Name container_passed(const Context& context, const loader::File& file, const loader::File& library,
                      const ruleset::Allocator& allocator) {
  return context.memo.of(std::tuple(&file, &library, &allocator), [&] {
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (!symbol.defined && symbol.uses != 0 && library.object->defines(symbol.name) &&
          matches_any(allocator.containers, demangle(symbol.name)))
        return symbol.name;
    }
    return Name();
  });
}

Name handover_in(const Context& context, const loader::File& file, const ruleset::Allocator& allocator) {
  return context.memo.of(std::pair(&file, &allocator), [&] {
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (!symbol.defined && symbol.uses != 0 && matches_any(allocator.handovers, symbol.name)) return symbol.name;
    }
    return Name();
  });
}

}  // namespace linkclash::facts
