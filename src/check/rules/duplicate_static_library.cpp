// Copies of a static library are harmless while each file uses its own. This lists them, and reports the ones that the
// loader joins: one file then runs another's code, on another's state.
#include <map>
#include <set>
#include <utility>

#include "../copies.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::check {
namespace {

using component::Holder;
using component::Holding;
using loader::File;
using loader::Index;

constexpr std::string_view rule = "duplicate-static-library";

/// Where a copy's uses of its own definitions went.
struct Crossing {
  std::vector<Name> lost;  ///< To the other copy.
  bool sizes_differ = false;
};

/// The language runtimes have rules of their own.
bool has_own_rule(const Holding& holding) {
  return has(std::vector<std::string_view>{"libgomp", "llvm-openmp", "intel-openmp", "libstdc++"}, holding.name);
}

class DuplicateStaticLibrary final : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    const loader::LinkMap& map = process.map();
    for (const Holding* holding : exported_twice()) {
      std::map<Index, const Holder*> loaded;
      for (const Holder& holder : holding->holders) {
        const Index index = holder.exported ? map.index_of(file_of(holder)) : loader::none;
        if (index != loader::none) loaded[index] = &holder;
      }
      if (loaded.size() < 2) continue;
      for (const auto& [index, loser] : loaded) {
        for (const auto& [other, crossing] : crossings(map, index, *holding)) {
          const auto winner = loaded.find(other);
          if (winner == loaded.end() || !(loser->is_static || winner->second->is_static)) continue;
          drafts.push_back(report_mixing(process, *holding, *winner->second, *loser, crossing));
          mixed_.insert(holding);
        }
      }
    }
  }

  void audit(Drafts& drafts) override {
    for (const Holding& holding : context().inventory) {
      if (has_own_rule(holding) || mixed_.contains(&holding)) continue;
      const auto is_released = [&](const Holder& holder) { return is_installed(file_of(holder)); };
      // How other people's packages divide up their own code is nothing that a user can act on.
      if (holding.library == nullptr && std::ranges::all_of(holding.holders, is_released)) continue;
      std::vector<const Holder*> holders;
      for (const Holder& holder : holding.holders) {
        if (can_meet_another(holding, holder)) holders.push_back(&holder);
      }
      if (holders.size() > 1 && std::ranges::any_of(holders, &Holder::is_static))
        drafts.push_back(list(holding, holders));
    }
  }

 private:
  const File& file_of(const Holder& holder) const { return *context().catalog.files()[holder.file]; }

  const std::vector<const Holding*>& exported_twice() {
    if (exported_twice_) return *exported_twice_;
    exported_twice_.emplace();
    for (const Holding& holding : context().inventory) {
      if (has_own_rule(holding) || std::ranges::none_of(holding.holders, &Holder::is_static)) continue;
      if (std::ranges::count_if(holding.holders, &Holder::exported) > 1) exported_twice_->push_back(&holding);
    }
    return *exported_twice_;
  }

  /// A sample of the library's strong symbols that the file both defines and looks up.
  const std::vector<const binary::Symbol*>& own_references(const File& file, const Holding& holding) {
    constexpr std::size_t most = 64;
    const auto [entry, is_new] = references_.try_emplace({&file, &holding});
    if (!is_new) return entry->second;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (symbol.uses == 0 || !component::is_own_definition(symbol)) continue;
      const bool belongs = holding.library != nullptr
                               ? context().components.library_of(symbol.name) == holding.library
                               : std::binary_search(holding.symbols.begin(), holding.symbols.end(), symbol.name);
      if (belongs && context().catalog.definers(symbol.name).size() > 1) entry->second.push_back(&symbol);
      if (entry->second.size() == most) break;
    }
    return entry->second;
  }

  std::map<Index, Crossing> crossings(const loader::LinkMap& map, Index index, const Holding& holding) {
    std::map<Index, Crossing> found;
    for (const binary::Symbol* symbol : own_references(*map[index].file, holding)) {
      const loader::Binding binding = map.bind(index, *symbol);
      if (binding.to == index || binding.definition == nullptr) continue;
      Crossing& crossing = found[binding.to];
      crossing.lost.push_back(symbol->name);
      const bool is_resized = symbol->type == binary::SymbolType::data && binding.definition->size != symbol->size;
      if (is_resized && !std::exchange(crossing.sizes_differ, true))
        std::swap(crossing.lost.front(), crossing.lost.back());
    }
    return found;
  }

  /// A program meets only what it loads, and a file that nothing loads meets nothing.
  bool can_meet_another(const Holding& holding, const Holder& holder) const {
    const File& file = file_of(holder);
    const auto entries = context().simulator.entries_loading(file);
    if (entries.empty() || file.object->header().kind != binary::ObjectKind::executable) return !entries.empty();
    const loader::LinkMap& map = context().simulator.alone(*entries.front()).map();
    return std::ranges::any_of(holding.holders, [&](const Holder& other) {
      return &other != &holder && map.index_of(file_of(other)) != loader::none;
    });
  }

  Draft report_mixing(const process::Process& process, const Holding& holding, const Holder& winner,
                      const Holder& loser, const Crossing& crossing) const {
    const File& one = file_of(winner);
    const File& other = file_of(loser);
    const bool are_known = !winner.version.empty() && !loser.version.empty();
    const bool differ =
        crossing.sizes_differ || (are_known && !component::same_abi(*holding.library, winner.version, loser.version));
    // Copies within an installed package were released together, and so were tested together.
    // A known library with a C interface is made to be replaced by another release.
    const bool is_replaceable =
        are_known || (holding.library != nullptr && !crossing.lost.front().view().starts_with("_Z"));
    const bool is_benign =
        is_installed(one) && is_installed(other) && !differ && (same_owner(one, other) || is_replaceable);
    const Severity grade = is_benign ? Severity::note : Severity::warning;

    Draft draft(std::string(rule), grade, concat(holding.name, ' ', owner_identity(one, other)));
    draft.message = concat(both_named(one, other), " each contain ", differ ? "a different version of " : "",
                           holding.name, ", and the copies bind to each other");
    draft.effect = differ ? "code of one version runs on data of the other: a crash or wrong results"
                          : "one file uses the other's copy, so they share state that each takes for its own";
    const auto release = [&](const Holder& holder) {
      return holder.version.empty() ? "" : concat(holder.version, ", ");
    };
    const Index first = process.map().index_of(one);
    draft.show(process, first, concat(release(winner), "wins"));
    draft.show(process, process.map().index_of(other), concat(release(loser), "loses its own definitions"));
    draft.show_promotion(context().environment, process, first);
    for (const Name name : crossing.lost) draft.symbol(other, name);
    advise_separation(draft, context(), one, other, crossing.lost.front());
    draft.yields_to = {"symbol-capture", "weak-coalescing", "double-initialization", "duplicate-registration"};
    return draft;
  }

  Draft list(const Holding& holding, const std::vector<const Holder*>& holders) const {
    Draft draft(std::string(rule), Severity::note, holding.name);
    std::vector<std::string> versions;
    std::vector<std::string> owners;
    for (const Holder* holder : holders) {
      draft.blame(file_of(*holder));
      add_once(owners, owner_name(file_of(*holder)));
      if (!holder->version.empty()) add_once(versions, holder->version);
    }
    draft.message = concat(holders.size(), " copies of ", holding.name, " stay apart, in ", in_words(owners));
    draft.effect = "each copy has its own state; an object that one makes must not be passed to another";
    draft.fix = "Nothing, unless the files should share the library's state: then link them to one shared copy.";
    if (versions.size() > 1) draft.detail("versions", in_words(versions, 8));
    if (!holding.symbols.empty()) {
      show_targets(draft, context(), file_of(*holders[0]), file_of(*holders[1]), holding.symbols.front());
    }
    return draft;
  }

  std::optional<std::vector<const Holding*>> exported_twice_;
  std::map<std::pair<const File*, const Holding*>, std::vector<const binary::Symbol*>> references_;
  std::set<const Holding*> mixed_;
};

}  // namespace

std::unique_ptr<Check> duplicate_static_library(const Context& context) {
  return std::make_unique<DuplicateStaticLibrary>(context);
}

}  // namespace linkclash::check
