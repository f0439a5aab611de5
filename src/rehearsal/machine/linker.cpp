#include "linker.hpp"

#include <set>

#include "../models/models.hpp"
#include "addresses.hpp"
#include "stop.hpp"

namespace linkclash::rehearsal {
namespace {

using binary::Symbol;
using loader::Definition;
using loader::File;

const Symbol* definition_in(const File& file, Name name, Name version) {
  if (file.object == nullptr) return nullptr;
  const Symbol* usual = nullptr;
  for (const Symbol* symbol : file.object->definitions(name)) {
    if (symbol->reexported) continue;
    if (symbol->version == version) return symbol;
    if (!symbol->hidden_version) usual = symbol;
  }
  return usual;
}

bool is_copy(const Symbol* symbol) { return symbol != nullptr && (symbol->uses & binary::copy) != 0; }

/// C++ promises one instance of an inline function's static, or of a template's static member.
bool is_one_variable(const Symbol& a, const Symbol& b) {
  return a.linkage != binary::Linkage::global && b.linkage != binary::Linkage::global &&
         a.type != binary::SymbolType::function && a.size == b.size;
}

}  // namespace

const std::vector<const File*>& Intentions::needs(const File& file) {
  if (const auto known = needs_.find(&file); known != needs_.end()) return known->second;
  std::vector<const File*> found;
  const auto take = [&](const loader::Loaded& loaded) {
    for (const loader::Resolution& need : loaded.needs) {
      found.push_back(need.passed_over != nullptr ? need.passed_over : need.file);
    }
  };
  if (const loader::Index index = clash_.map.index_of(file); index != loader::none) {
    take(clash_.map[index]);
  } else if (file.object != nullptr) {
    const loader::LinkMap alone = loader::load_alone(clash_.catalog, file);
    if (alone.index_of(file) != loader::none) take(alone[alone.index_of(file)]);
  }
  return needs_[&file] = std::move(found);
}

const std::vector<const File*>& Intentions::closure(const File& file) {
  std::vector<const File*>& order = closures_[&file];
  if (!order.empty()) return order;
  order.push_back(&file);
  std::set<const File*> listed{nullptr, &file};
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const File* need : needs(*order[next])) {
      if (listed.insert(need).second) order.push_back(need);
    }
  }
  return order;
}

Definition Intentions::actual(const File& from, const Symbol& reference) const {
  const loader::Index index = clash_.map.index_of(from);
  if (index == loader::none) return {};
  const loader::Binding binding = clash_.map.bind(index, reference);
  return binding.to == loader::none ? Definition() : Definition{clash_.map[binding.to].file, binding.definition};
}

Definition Intentions::first_in_closure(const File& from, const Symbol& reference) {
  if (reference.defined && !is_copy(&reference) && !reference.reexported) return {&from, &reference};
  const std::vector<const File*>& own = needs(from);
  if (const auto named = static_cast<std::size_t>(reference.ordinal - 1); named < own.size() && own[named] != nullptr) {
    const Symbol* symbol = definition_in(*own[named], reference.name, reference.version);
    if (symbol != nullptr || own[named]->object == nullptr) return {own[named], symbol};
  }
  for (const File* file : closure(from)) {
    const Symbol* symbol = file != &from ? definition_in(*file, reference.name, reference.version) : nullptr;
    if (symbol != nullptr) return {file, symbol};
  }
  return {};
}

Definition Intentions::intended(const File& from, const Symbol& reference) {
  const Definition real = actual(from, reference);
  const Definition own = first_in_closure(from, reference);
  if (own.file == nullptr || own.file == real.file) return real;
  if (own.symbol == nullptr || is_copy(&reference) || clash_.map.size() == 0) return own;
  // A program's copy of a variable stands for the definition that it was linked with.
  const File& program = *clash_.map[0].file;
  const Symbol* copy = definition_in(program, reference.name, own.symbol->version);
  if (is_copy(copy) && first_in_closure(program, *copy).file == own.file) return {&program, copy};
  // A library and its user mean to share such a variable.
  if (real.symbol != nullptr && is_one_variable(*own.symbol, *real.symbol) &&
      (has(closure(*own.file), real.file) || has(closure(*real.file), own.file))) {
    return real;
  }
  return own;
}

Linker::Linker(Binaries& binaries, Intentions& intentions, bool is_control)
    : binaries_(&binaries),
      intentions_(&intentions),
      is_control_(is_control),
      program_(binaries.of(*intentions.clash().map[0].file)) {
  if (program_ != nullptr && program_->file->object->header().kind != binary::ObjectKind::executable)
    program_ = nullptr;
}

Binary* Linker::binary_at(std::uint64_t address) const {
  if (address >= addresses::file_window) return binaries_->at(address);
  return program_ != nullptr && program_->base == 0 ? program_ : nullptr;
}

std::uint64_t Linker::thread_pointer() const {
  return (program_ != nullptr ? program_->base : addresses::files.address) + addresses::thread_pointer;
}

Origin Linker::add(Name name, const Definition& definition, bool is_diverted) {
  if (targets_.size() == mixed_origin) give_up("uses too many symbols");
  Target target{.name = name, .is_diverted = is_diverted};
  const Binary* home = definition.symbol != nullptr ? binaries_->of(*definition.file) : nullptr;
  if (home != nullptr && !replaces_definition(name, *definition.file->object)) {
    const Symbol& symbol = *definition.symbol;
    const bool is_in_block = symbol.type == binary::SymbolType::tls && home->layout().tls_size > 0 &&
                             definition.file->object->header().format == binary::Format::elf;
    target.home = home;
    target.address = symbol.value + (symbol.absolute ? 0 : (is_in_block ? home->tls_block : home->base));
    target.size = symbol.type == binary::SymbolType::data ? symbol.size : 0;
  } else if (definition.file != nullptr) {
    target.address = binaries_->address_of({name});
  }
  targets_.push_back(target);
  return static_cast<Origin>(targets_.size() - 1);
}

Origin Linker::resolve(Binary& from, std::string_view name) {
  const Symbol* reference = from.reference(name);
  if (reference == nullptr) return no_origin;
  if (const auto known = resolved_.find(reference); known != resolved_.end()) return known->second;
  const Clash& clash = intentions_->clash();
  const Definition found =
      is_control_ ? intentions_->intended(*from.file, *reference) : intentions_->actual(*from.file, *reference);
  const bool is_losers = !is_control_ && from.file == &clash.loser;
  const bool is_missing = found.file == nullptr && reference->linkage != binary::Linkage::weak;
  const File* meant = (is_losers && found.file == &clash.winner) || is_missing
                          ? intentions_->intended(*from.file, *reference).file
                          : found.file;
  const Origin origin = add(reference->name, found, is_losers && meant != found.file);
  // What no file defines in either case comes from a host that is not in sight.
  if (is_missing) targets_.back().address = binaries_->address_of({reference->name, meant != nullptr});
  return resolved_[reference] = origin;
}

Origin Linker::look_up(const File* library, Name name) {
  const loader::LinkMap& map = intentions_->clash().map;
  std::vector<const File*> scope;
  if (library != nullptr && is_control_) {
    scope = intentions_->closure(*library);
  } else if (library != nullptr) {
    for (const loader::Index index : map.closure(map.index_of(*library))) scope.push_back(map[index].file);
  } else {
    for (loader::Index index = 0; index < map.size(); ++index) {
      if (map.is_global(index)) scope.push_back(map[index].file);
    }
  }
  for (const File* file : scope) {
    if (const Symbol* symbol = definition_in(*file, name, {})) return add(name, {file, symbol}, false);
  }
  return no_origin;
}

}  // namespace linkclash::rehearsal
