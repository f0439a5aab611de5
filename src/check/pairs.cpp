#include "pairs.hpp"

#include <set>
#include <unordered_map>

#include "layouts.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using process::Entry;

bool opens_plugins(const process::Process& process) {
  static const Name dlopen("dlopen");
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const File& file = process.file(index);
    if (file.in_target && file.object->imports(dlopen)) return true;
  }
  return false;
}

bool names_file(const File& program, const File& plugin) {
  const std::string name = concat(stable_file_name(plugin.path), '.');
  return std::ranges::any_of(program.object->constant_data(),
                             [&](std::string_view data) { return contains(data, name); });
}

/// Whether another file's definition can take the place of the one that a reference was linked against.
bool can_be_captured(const File& file, const binary::Symbol& symbol) {
  if (symbol.uses == 0) return false;
  if (file.object->header().format == binary::Format::elf) return !symbol.is_protected;
  return symbol.coalesced || symbol.ordinal < 0 || !file.object->header().two_level;
}

/// An inline function, template instance or vtable, which every C++ file that uses it defines again.
bool is_inline(const binary::Symbol& symbol) {
  return symbol.defined && symbol.linkage == binary::Linkage::weak && !symbol.absolute && !symbol.writable &&
         symbol.type != binary::SymbolType::tls && symbol.name.view().starts_with("_Z");
}

/// Whether a known library's rules care where this name binds.
bool is_watched(const component::Components& components, Name name) {
  const ruleset::Library* library = components.library_of(name);
  if (library == nullptr) return false;
  return std::ranges::any_of(library->families, [&](const auto& kind) { return matches_any(kind.symbols, name); }) ||
         std::ranges::any_of(library->registries, [&](const auto& kind) { return matches_any(kind.through, name); });
}

/// The definitions of one name that some entry puts in the global scope.
struct Offers {
  std::vector<loader::Definition> definitions;
  bool is_watched = false;
  const Break* layout_break = nullptr;
};

class PairFinder {
 public:
  explicit PairFinder(const Context& context) : context_(context), simulator_(context.simulator) {}

  std::vector<Pair> find(std::span<const Suspects> suspects) {
    for (const auto& [one, other] : suspects) add(best_entry(*one), best_entry(*other));
    add_global_captures();
    add_lasting_flags();
    // The first pair to show a cause is the one that its finding names.
    std::ranges::stable_sort(pairs_, {}, [](const Pair& pair) {
      return std::ranges::count(pair.one->name, '.') + std::ranges::count(pair.other->name, '.');
    });
    return std::move(pairs_);
  }

 private:
  const Entry* best_entry(const File& file) {
    const auto entries = simulator_.entries_loading(file);
    return entries.empty() ? nullptr : entries.front();
  }

  const Entry* entry_making_global(const File& file) {
    const auto is_global_in = [&file](const process::Process& process) {
      const loader::Index index = process.map().index_of(file);
      return index != loader::none && process.map().is_global(index);
    };
    if (is_global_in(simulator_.base())) return nullptr;
    for (const Entry* entry : simulator_.entries_loading(file)) {
      if (is_global_in(simulator_.alone(*entry))) return entry;
    }
    return nullptr;
  }

  const Offers& offers_of(Name name) {
    const auto [place, is_new] = offers_.try_emplace(name);
    Offers& offers = place->second;
    if (!is_new) return offers;
    for (const loader::Definition& definer : context_.catalog.definers(name)) {
      if (promoters_[definer.file->id] != nullptr) offers.definitions.push_back(definer);
    }
    if (offers.definitions.empty()) return offers;
    offers.is_watched = is_watched(context_.components, name);
    for (const Break& known : layout_breaks()) {
      if (known.covers(name)) offers.layout_break = &known;
    }
    return offers;
  }

  /// Nearly any two C++ files share inline code, and pairing them all would take quadratic time to find nothing.
  bool is_harmless(const Offers& offers, const loader::Definition& offer, const loader::Definition& own) {
    if (offers.is_watched || own.file->object->header().format != binary::Format::elf) return false;
    if (!is_inline(*offer.symbol) || !is_inline(*own.symbol)) return false;
    return offers.layout_break == nullptr || !layouts_.differ(*offers.layout_break, *offer.file, *own.file);
  }

  void add_global_captures() {
    const std::vector<const File*> files = context_.catalog.known();
    promoters_.resize(files.size());
    for (const File* file : files) promoters_[file->id] = entry_making_global(*file);
    if (std::ranges::all_of(promoters_, [](const Entry* entry) { return entry == nullptr; })) return;

    for (const File* file : context_.catalog.files()) {
      const Entry* victim = best_entry(*file);
      if (victim == nullptr) continue;
      std::vector<const Entry*> captors;
      for (const binary::Symbol& symbol : file->object->symbols()) {
        if (!can_be_captured(*file, symbol)) continue;
        if (context_.catalog.definers(symbol.name).size() < 2) continue;
        const Offers& offers = offers_of(symbol.name);
        for (const loader::Definition& offer : offers.definitions) {
          if (offer.file == file || is_harmless(offers, offer, {file, &symbol})) continue;
          if (!same_owner(*offer.file, *file)) add_once(captors, promoters_[offer.file->id]);
        }
      }
      for (const Entry* captor : captors) add(captor, victim);
    }
  }

  /// A module that leaves RTLD_GLOBAL in force changes how every later package loads.
  void add_lasting_flags() {
    std::set<const environment::Package*> done;
    for (const Entry* setter : simulator_.entries()) {
      if (!simulator_.alone(*setter).import_flags().global || !done.insert(setter->package).second) continue;
      std::set<const environment::Package*> paired = {setter->package};
      for (const Entry* other : simulator_.entries()) {
        if (other->kind == Entry::Kind::module && paired.insert(other->package).second) add(setter, other);
      }
    }
  }

  void add(const Entry* one, const Entry* other) {
    if (one == nullptr || other == nullptr || one == other) return;
    if (other->kind == Entry::Kind::program) std::swap(one, other);
    if (other->kind == Entry::Kind::program || seen_.contains({other, one}) || !seen_.emplace(one, other).second)
      return;
    // Two files of one name are a library and its staged copy.
    if (one->kind == Entry::Kind::library && one->name == other->name && one->package == other->package) return;

    Severity ceiling = std::min(ceiling_of(*one), ceiling_of(*other));
    if (one->package != nullptr && one->package == other->package) {
      // A package's loose libraries are alternatives, and its modules may be.
      if (one->kind == Entry::Kind::library || other->kind == Entry::Kind::library) return;
      ceiling = Severity::warning;
    }
    if (one->kind == Entry::Kind::program) {
      if (!opens_plugins(simulator_.alone(*one))) return;
      if (!names_file(*one->file, *other->file)) ceiling = Severity::warning;
    }
    pairs_.push_back({one, other, ceiling});
  }

  const Context& context_;
  process::Simulator& simulator_;
  std::set<std::pair<const Entry*, const Entry*>> seen_;
  std::vector<Pair> pairs_;
  std::vector<const Entry*> promoters_;  // By the file's id.
  std::unordered_map<Name, Offers> offers_;
  Layouts layouts_;
};

}  // namespace

std::vector<Pair> pairs_to_simulate(const Context& context, std::span<const Suspects> suspects) {
  return PairFinder(context).find(suspects);
}

}  // namespace linkclash::check
