#include "symbol_index.hpp"

#include <algorithm>

#include "linkclash/base/parallel.hpp"

namespace linkclash::loader {
namespace {

bool is_export(const binary::Symbol& symbol) { return symbol.defined || symbol.reexported; }

}  // namespace

std::span<const Definition> definitions_in(std::span<const Definition> definers, const File& file) {
  const auto first = std::partition_point(definers.begin(), definers.end(),
                                          [&](const Definition& other) { return other.file->id < file.id; });
  return {first, std::find_if(first, definers.end(), [&](const Definition& other) { return other.file != &file; })};
}

std::span<const Definition> SymbolIndex::definitions(const File& file, Name name) {
  return definitions_in(definers(name), file);
}

/// A counting sort. A name that gains a definer moves, with its earlier ones, to the new batch's block.
void SymbolIndex::index_new_files() {
  const std::size_t first = indexed_;
  indexed_ = files_.size();
  facts_.resize(indexed_);
  std::vector<References> exports(indexed_ - first);
  parallel_for(exports.size(), [&](std::size_t i) {
    if (files_[first + i].object == nullptr) return;
    // No check looks at why a system library has no symbols.
    const std::string_view problem = files_[first + i].in_target ? "" : files_[first + i].object->symbol_problem();
    if (!problem.empty()) source::note_truncated(files_[first + i].display, problem);
    Facts& facts = facts_[first + i];
    for (const binary::Symbol& symbol : files_[first + i].object->symbols()) {
      if (is_export(symbol)) exports[i].push_back(&symbol);
      if (symbol.uses == 0) continue;
      facts.all.push_back(&symbol);
      const bool imported = !symbol.defined || (symbol.uses & binary::copy) != 0;
      if (imported && symbol.linkage != binary::Linkage::weak) facts.required.push_back(&symbol);
      if ((symbol.uses & (binary::initial_exec_tls | binary::tls_descriptor)) != 0) {
        facts.thread_locals.push_back(&symbol);
      }
    }
  });

  // System libraries come a few at a time, and the spare room saves copying the table for each.
  if (slots_.capacity() < Name::id_limit()) slots_.reserve(Name::id_limit() + Name::id_limit() / 4);
  slots_.resize(Name::id_limit());
  std::size_t total = 0;
  for (const References& symbols : exports) {
    for (const binary::Symbol* symbol : symbols) {
      Slot& slot = slots_[symbol->name.id()];
      total += slot.arriving++ == 0 ? slot.count + 1 : 1;
    }
  }
  Definition* unused = blocks_.emplace_back(total).data();
  for (std::size_t i = 0; i < exports.size(); ++i) {
    const File* file = &files_[first + i];
    for (const binary::Symbol* symbol : exports[i]) {
      Slot& slot = slots_[symbol->name.id()];
      if (slot.arriving != 0) {
        std::copy_n(slot.first, slot.count, unused);
        slot.first = unused;
        unused += slot.count + slot.arriving;
        slot.arriving = 0;
      }
      slot.first[slot.count++] = {file, symbol};
    }
  }
}

SymbolIndex::Facts& SymbolIndex::facts(const File& file) {
  if (indexed_ != files_.size()) index_new_files();
  return facts_[file.id];
}

const References& SymbolIndex::ambiguous(const File& file) {
  Facts& known = facts(file);
  if (known.ambiguous_among == indexed_) return known.ambiguous;
  known.ambiguous_among = indexed_;
  known.ambiguous.clear();
  for (const binary::Symbol* symbol : known.all) {
    // A versioned import names a library, which defines it even when it was not read.
    const std::size_t unseen = !symbol->defined && !symbol->version.empty() ? 1 : 0;
    if (definers(symbol->name).size() + unseen > 1) known.ambiguous.push_back(symbol);
  }
  return known.ambiguous;
}

/// Most references of a large library are to its own exports, which the index has already sorted.
const binary::Symbol* SymbolIndex::reference(const File& file, Name name) {
  Facts& known = facts(file);
  const auto id_of = [](const binary::Symbol* symbol) { return symbol->name.id(); };
  if (!known.imports_by_name) {
    References& imports = known.imports_by_name.emplace(known.all);
    std::erase_if(imports, [](const binary::Symbol* symbol) { return is_export(*symbol); });
    std::ranges::stable_sort(imports, {}, id_of);
  }
  const auto found = std::ranges::lower_bound(*known.imports_by_name, name.id(), {}, id_of);
  const binary::Symbol* first = found != known.imports_by_name->end() && (*found)->name == name ? *found : nullptr;
  for (const Definition& own : definitions(file, name)) {
    if (own.symbol->uses != 0 && (first == nullptr || own.symbol < first)) first = own.symbol;
  }
  return first;
}

}  // namespace linkclash::loader
