#include "elf_model.hpp"

#include <cctype>

#include "linkclash/loader/platform_libraries.hpp"
#include "state.hpp"

namespace linkclash::loader {
namespace {

/// The library that a versioned import names, if its symbols are unknown.
const File* opaque_library_named(const Node& node, const binary::Symbol& reference) {
  const auto position = static_cast<std::size_t>(reference.ordinal - 1);
  if (reference.version.empty() || position >= node.needs.size()) return nullptr;
  const File* file = node.needs[position].file;
  return file != nullptr && is_opaque(*file) ? file : nullptr;
}

/// An opaque file of the scope that is known to define the name, and so competes with the files that were read.
const File* sure_opaque_definer(const Scope& scope, const Node& node, const binary::Symbol& reference) {
  if (const File* named = opaque_library_named(node, reference)) return named;
  for (const File* file : scope.opaque()) {
    if (surely_defines(*file, reference.name)) return file;
  }
  return nullptr;
}

}  // namespace

std::string expand_token(std::string_view text, std::string_view name, std::string_view value) {
  std::string result;
  for (std::size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    result += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    const bool braced = text.starts_with(concat('{', name, '}'));
    const char next = text.size() > name.size() ? text[name.size()] : '/';
    const bool bare = text.starts_with(name) && next != '_' && std::isalnum(static_cast<unsigned char>(next)) == 0;
    result += braced || bare ? value : "$";
    if (braced || bare) text.remove_prefix(name.size() + (braced ? 2 : 0));
  }
  return result.append(text);
}

void ElfModel::assume(Search& search) const {
  if (assume_provided(search, search.name()) || sees_system()) return;
  // Any version: a wheel's tag gives only the oldest system that it may meet.
  if (is_platform_library({platform().loader, platform().arch, {}}, search.name())) {
    search.assume(files().assume(search.name(), Presence::platform));
  }
}

void ElfModel::set_scope(Map& map, Group& group, bool own_closure_first) {
  if (group.at_start) {
    for (Index index = group.first; index < group.end(); ++index) map.global.push_back(index);
    group.scope = &scope_of(map, map.global);
    return;
  }
  const std::vector<Index> own = map.closure(group.first);
  group.scope = own_closure_first ? &scope_of(map, own, map.global) : &scope_of(map, map.global, own);
}

void ElfModel::publish(Map& map, Index root, OpenFlags flags) const {
  if (!flags.global) return;
  for (const Index index : map.closure(root)) add_once(map.global, index);
}

bool ElfModel::is_global(const Map& map, Index index) const { return has(map.global, index); }

/// Walks the name's definers or the scope, whichever is shorter: a common template has hundreds of definers.
Scope::Lookup ElfModel::first_real(const Scope& scope, const File& from, const binary::Symbol& reference) {
  Scope::Lookup lookup{&reference};
  Index best = none;
  int definers_in_scope = 0;
  const auto consider = [&](std::span<const Definition> definitions, Index rank) {
    const File* file = definitions.front().file;
    // A COPY relocation fills the program's own definition from a library's.
    if (file == &from && (reference.uses & binary::copy) != 0) return;
    ++definers_in_scope;
    if (best != none && best < rank) return;
    if (const binary::Symbol* symbol = match(definitions, reference)) {
      lookup.found = {file, symbol};
      best = rank;
    }
  };

  std::span<const Definition> definers = symbols().definers(reference.name);
  if (definers.size() > scope.files().size()) {
    for (std::size_t rank = 0; rank < scope.files().size(); ++rank) {
      const auto definitions = definitions_in(definers, *scope.files()[rank]);
      if (!definitions.empty()) consider(definitions, static_cast<Index>(rank));
    }
  } else {
    while (!definers.empty()) {
      const File* file = definers.front().file;
      std::size_t count = 1;
      while (count < definers.size() && definers[count].file == file) ++count;
      if (const Index rank = scope.rank(*file); rank != none) consider(definers.first(count), rank);
      definers = definers.subspan(count);
    }
  }
  lookup.has_rival = definers_in_scope > 1;
  return lookup;
}

Scope::Lookup ElfModel::look_up(const Map& map, const Scope& scope, Index from, const binary::Symbol& reference) {
  const Node& node = map.node(from);
  const File& file = *node.file;
  if (reference.defined && prefers_own(node, reference)) return {&reference, {&file, &reference}};

  Scope::Lookup lookup = first_real(scope, file, reference);
  if (scope.opaque().empty()) return lookup;
  if (const File* sure = sure_opaque_definer(scope, node, reference)) {
    const File* real = lookup.found.file;
    lookup.has_rival = real != nullptr;
    if (real == nullptr || scope.rank(*sure) < scope.rank(*real)) lookup.found = {sure, nullptr};
  } else if (lookup.found.file == nullptr && reference.version.empty() && reference.linkage != binary::Linkage::weak) {
    lookup.found.file = assumed_definer(scope.opaque(), file, reference.name, symbols().definers(reference.name));
  }
  return lookup;
}

Binding ElfModel::settle(const Map& map, Index from, const Scope::Lookup& lookup) {
  Definition found = lookup.found;
  if (found.file == nullptr) return {lookup.reference};
  if (found.symbol != nullptr && found.symbol->linkage == binary::Linkage::unique && !lookup.reference->is_protected &&
      (lookup.reference->uses & binary::copy) == 0) {
    found = unique_instance(map, from, found);
  }
  return {lookup.reference, map.index_of(*found.file), found.symbol};
}

Binding ElfModel::bind(const Map& map, Index from, const binary::Symbol& reference) {
  const Group& group = *map.node(from).group;
  if (group.scope == nullptr) return {&reference};
  Scope::Lookup lookup = look_up(map, *group.scope, from, reference);
  if (lookup.found.file == nullptr && binds_lazily(group, map.file(from), reference)) {
    lookup = look_up(map, scope_of(map, map.global), from, reference);
  }
  return settle(map, from, lookup);
}

References ElfModel::unresolved(const Map& map, Index from) {
  const File& file = map.file(from);
  Scope& scope = *map.node(from).group->scope;
  std::optional<References>& known = scope.results(file).unresolved;
  if (!known) {
    known.emplace();
    for (const binary::Symbol* reference : symbols().required(file)) {
      if (look_up(map, scope, from, *reference).found.file == nullptr) known->push_back(reference);
    }
  }
  return *known;
}

std::vector<Binding> ElfModel::contested(const Map& map, Index from) {
  const File& file = map.file(from);
  Scope& scope = *map.node(from).group->scope;
  std::optional<std::vector<Scope::Lookup>>& known = scope.results(file).ambiguous;
  if (!known) {
    known.emplace();
    for (const binary::Symbol* reference : symbols().ambiguous(file)) {
      const Scope::Lookup lookup = look_up(map, scope, from, *reference);
      // Where a UNIQUE symbol ends up depends on the whole process, so it is settled each time.
      const bool unique = lookup.found.symbol != nullptr && lookup.found.symbol->linkage == binary::Linkage::unique;
      if (unique || (lookup.has_rival && lookup.found.file != nullptr && lookup.found.file != &file)) {
        known->push_back(lookup);
      }
    }
  }
  std::vector<Binding> bindings;
  for (const Scope::Lookup& lookup : *known) {
    const Binding binding = settle(map, from, lookup);
    if (binding.to != from && (lookup.has_rival || binding.definition != lookup.found.symbol)) {
      bindings.push_back(binding);
    }
  }
  return bindings;
}

std::vector<Index> ElfModel::thread_local_targets(const Map& map, Index from, binary::Use use) {
  const File& file = map.file(from);
  std::vector<Index> targets;
  if (file.object == nullptr) return targets;
  if ((file.object->own_tls_uses() & use) != 0) targets.push_back(from);
  for (const binary::Symbol* reference : symbols().thread_locals(file)) {
    if ((reference->uses & use) == 0) continue;
    const Binding binding = bind(map, from, *reference);
    if (binding.definition != nullptr) add_once(targets, binding.to);
  }
  // The blocks of the objects that a program starts with are all static already.
  std::erase_if(targets, [&](Index target) {
    return map.node(target).group->at_start || map.file(target).object->header().tls_size == 0;
  });
  return targets;
}

}  // namespace linkclash::loader
