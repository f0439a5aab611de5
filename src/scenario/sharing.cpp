#include "sharing.hpp"

#include <set>
#include <unordered_map>

#include "linkclash/base/text.hpp"
#include "linkclash/facts/families.hpp"
#include "linkclash/facts/layouts.hpp"
#include "linkclash/facts/meetings.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::scenario {
namespace {

using binary::Symbol;
using facts::Context;
using loader::File;

/// Whether another file's definition can take the place of the one that a reference was linked against.
bool can_be_captured(const Context& context, const File& file, const Symbol& symbol) {
  if (symbol.uses == 0) return false;
  if (context.loader.interposes) return !symbol.is_protected;
  return symbol.coalesced || symbol.ordinal < 0 || !file.object->header().two_level;
}

/// An inline function, template instance or vtable of the standard library, which every C++ file defines again.
bool is_standard_inline(const Context& context, const Symbol& symbol) {
  return symbol.defined && symbol.linkage != binary::Linkage::global && !symbol.absolute && !symbol.writable &&
         symbol.type != binary::SymbolType::tls && facts::mangled(context, symbol.name).is_toolchain;
}

/// Nearly any two C++ files share such code, and pairing them all would take quadratic time to find nothing.
bool is_harmless(const Context& context, const loader::Definition& offer, const loader::Definition& own) {
  if (!is_standard_inline(context, *offer.symbol) || !is_standard_inline(context, *own.symbol)) return false;
  if (facts::family_of(context, own.symbol->name) != nullptr) return false;
  return std::ranges::none_of(context.rules.runtimes.layout_breaks, [&](const facts::LayoutBreak& known) {
    return facts::layouts_differ(context, known, *offer.file, *own.file) && known.covers(own.symbol->name);
  });
}

}  // namespace

std::vector<Capture> captures_by(const Context& context, std::span<const File* const> offering) {
  std::vector<Capture> captures;
  if (offering.empty()) return captures;
  std::vector<bool> is_offering(context.catalog.known().size());
  for (const File* file : offering) is_offering[file->id] = true;
  for (const File* victim : context.catalog.files()) {
    if (context.simulator.entries_loading(*victim).empty()) continue;
    std::vector<bool> is_open = is_offering;
    is_open[victim->id] = false;
    for (const Symbol& symbol : victim->object->symbols()) {
      if (!can_be_captured(context, *victim, symbol)) continue;
      const auto definers = context.catalog.definers(symbol.name);
      if (definers.size() < 2) continue;
      for (const loader::Definition& offer : definers) {
        if (!is_open[offer.file->id] || is_harmless(context, offer, {victim, &symbol})) continue;
        is_open[offer.file->id] = false;
        captures.push_back({offer.file, victim});
      }
    }
  }
  return captures;
}

std::vector<Capture> unique_sharers(const Context& context) {
  std::vector<Capture> captures;
  std::set<std::pair<const File*, const File*>> seen;
  const auto is_shared = [](const Symbol& symbol) {
    return symbol.linkage == binary::Linkage::unique && symbol.uses != 0;
  };
  if (!context.loader.merges_unique) return captures;
  for (const File* file : context.catalog.files()) {
    for (const Symbol& symbol : file->object->symbols()) {
      if (!symbol.defined || !is_shared(symbol)) continue;
      const auto definers = context.catalog.definers(symbol.name);
      if (definers.size() < 2 || !facts::is_library_name(context, symbol.name)) continue;
      // One file stands for all of a package's that have the name.
      std::vector<const environment::Package*> packages = {file->package};
      for (const loader::Definition& other : definers) {
        if (other.file == file || facts::same_owner(*other.file, *file)) break;
        if (!is_shared(*other.symbol) || (other.file->package != nullptr && has(packages, other.file->package)))
          continue;
        packages.push_back(other.file->package);
        if (seen.emplace(other.file, file).second) captures.push_back({other.file, file});
      }
    }
  }
  return captures;
}

}  // namespace linkclash::scenario
