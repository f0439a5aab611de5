#include "linkclash/facts/missing_symbols.hpp"

#include "linkclash/base/text.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

/// The longest start that the name has in common with one of the library's exports.
std::size_t likeness(const Context& context, const File& library, Name name) {
  return context.memo.of(std::pair(&library, name.id()), [&] {
    std::size_t longest = 0;
    for (const binary::Symbol& symbol : library.object->symbols()) {
      if (!symbol.defined || symbol.linkage != binary::Linkage::global) continue;
      const std::string_view text = symbol.name;
      longest = std::max<std::size_t>(longest, std::ranges::mismatch(text, name.view()).in1 - text.begin());
    }
    return longest;
  });
}

}  // namespace

// An unversioned ELF import does not name its library. This only chooses whom to name, and grades nothing.
const File* expected_supplier(const Context& context, const loader::Failure& failure) {
  if (failure.need.file != nullptr) return failure.need.file;
  const loader::Loaded& loaded = (*failure.attempt)[failure.at];
  const File* best = nullptr;
  for (const loader::Resolution& need : loaded.needs) {
    const File* file = need.file;
    if (file == nullptr || !file->in_target || file->package == nullptr || same_owner(*file, *loaded.file)) continue;
    const Name name = failure.symbols.front();
    if (best == nullptr || likeness(context, *file, name) > likeness(context, *best, name)) best = file;
  }
  return best;
}

const File* supplier_elsewhere(const Context& context, const loader::Failure& failure) {
  if (failure.kind != loader::Failure::Kind::missing_symbol) return nullptr;
  const std::vector<loader::Index> linked = failure.attempt->closure(failure.at);
  const auto is_linked = [&](const File& file) { return has(linked, failure.attempt->index_of(file)); };
  const File* supplier = nullptr;
  for (const Name name : failure.symbols) {
    const auto definers = context.catalog.definers(name);
    // A linked library that has the name under another version is the one that was meant.
    if (std::ranges::any_of(definers, [&](const auto& definer) { return is_linked(*definer.file); })) return nullptr;
    const auto found = std::ranges::find_if(definers, [](const auto& definer) { return definer.file->in_target; });
    if (found == definers.end()) return nullptr;
    supplier = found->file;
  }
  return supplier;
}

}  // namespace linkclash::facts
