#include "heaps.hpp"

#include <array>

#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"

namespace linkclash::check {
namespace {

struct Functions {
  Name system{"__libc_malloc"};
  // Lowest level first.
  std::array<Name, 6> allocating = {Name("malloc"),        Name("calloc"),   Name("posix_memalign"),
                                    Name("aligned_alloc"), Name("memalign"), Name("_Znwm")};
  std::array<Name, 3> releasing = {Name("free"), Name("_ZdlPv"), Name("_ZdlPvm")};
  /// How a wrapper, such as a profiler, gets to the C library's own function.
  std::array<Name, 3> unwrapping = {system, Name("__libc_free"), Name("dlsym")};
  /// What only the C library and its loader define.
  std::array<Name, 2> system_marks = {Name("__libc_start_main"), Name("_rtld_global")};
};

const Functions& functions() {
  static const Functions all;
  return all;
}

Name find_delegate(const binary::Object& object, const binary::Symbol& definition) {
  const Functions& known = functions();
  const Arch arch = object.header().arch;
  // Code that cannot be read gets the benefit of the doubt.
  if (definition.reexported || (arch != Arch::x86_64 && arch != Arch::aarch64)) return known.system;
  if (std::ranges::any_of(known.system_marks, [&](Name name) { return object.defines(name); })) return known.system;

  const std::vector<Name> used = binary::symbols_used_by(object, definition);
  const bool releases = has(known.releasing, definition.name);
  for (const Name name : releases ? std::span<const Name>(known.releasing) : std::span<const Name>(known.allocating)) {
    if (name == definition.name) break;
    if (has(used, name)) return name;
  }
  return std::ranges::any_of(known.unwrapping, [&](Name name) { return has(used, name); }) ? known.system : Name();
}

}  // namespace

Name Heaps::delegate_of(const binary::Object& object, const binary::Symbol& definition) {
  const auto [place, is_new] = delegates_.try_emplace(&definition);
  if (is_new) place->second = find_delegate(object, definition);
  return place->second;
}

const binary::Symbol* Heaps::reference_to(const loader::File& file, Name function) {
  const auto [place, is_new] = references_.try_emplace(&file);
  if (is_new && file.object != nullptr) {
    const Functions& known = functions();
    for (const binary::Symbol& symbol : file.object->symbols()) {
      const bool is_relevant = has(known.allocating, symbol.name) || has(known.releasing, symbol.name);
      if (symbol.uses != 0 && is_relevant) place->second.push_back(&symbol);
    }
  }
  const auto found = std::ranges::find(place->second, function, &binary::Symbol::name);
  return found != place->second.end() ? *found : nullptr;
}

bool Heaps::has_own_heap(const loader::File& file, Name function) {
  return file.object != nullptr &&
         std::ranges::any_of(file.object->definitions(function), [&](const binary::Symbol* definition) {
           return delegate_of(*file.object, *definition).empty();
         });
}

std::optional<Heap> Heaps::reached_by(const loader::LinkMap& map, loader::Index caller, Name function) {
  std::optional<Heap> heap;
  // Each delegate is of a lower level than the last, so this ends.
  while (const binary::Symbol* reference = reference_to(*map[caller].file, function)) {
    const loader::Binding binding = map.bind(caller, *reference);
    if (binding.to == loader::none) return std::nullopt;
    (heap ? *heap : heap.emplace()).route.push_back(binding.to);
    if (binding.definition == nullptr) break;
    function = delegate_of(*map[binding.to].file->object, *binding.definition);
    if (function.empty()) heap->owner = binding.to;
    caller = binding.to;
  }
  return heap;
}

}  // namespace linkclash::check
