// A global object of a static library is exported by each file that links the library. The loader gives them all one
// definition, but each file keeps its own initialiser, so the object is constructed twice and destroyed twice.
// An inline variable escapes this only because its guard is shared along with it.
#include <map>
#include <set>
#include <unordered_map>

#include "../copies.hpp"
#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

/// What a second destruction does, from what the object holds: nothing, perhaps something later, or memory at once.
enum class Harm : std::uint8_t { unlikely, likely, certain };

/// A package's own files have always met like this, so its users would have seen a crash.
Severity grade(Harm harm, const File& one, const File& other) {
  if (harm == Harm::certain) return Severity::error;
  if (same_owner(one, other) && is_installed(one)) return Severity::note;
  return harm == Harm::unlikely || same_owner(one, other) ? Severity::warning : Severity::error;
}

bool is_variable(const binary::Symbol& symbol) {
  const std::string_view name = symbol.name;
  return symbol.defined && symbol.writable && symbol.type == binary::SymbolType::data && !name.starts_with("_ZGV");
}

Name guard_of(std::string_view name) {
  return Name(name.starts_with("_Z") ? concat("_ZGV", name.substr(2)) : concat("_ZGV", name.size(), name));
}

/// Whether the file's guard goes wherever its object goes.
bool shares_guard(const loader::Definition& definer, Name guard) {
  const auto guards = definer.file->object->definitions(guard);
  return !guards.empty() && guards.front()->linkage == definer.symbol->linkage &&
         (guards.front()->uses == 0) == (definer.symbol->uses == 0);
}

std::vector<Name> names_of(const std::vector<const binary::Symbol*>& symbols) {
  std::vector<Name> names;
  std::ranges::transform(symbols, std::back_inserter(names), &binary::Symbol::name);
  return names;
}

class DoubleInitialization final : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    const loader::LinkMap& map = process.map();
    // The files that define each object, by its name and the file that it ends up in.
    std::map<std::pair<Index, Name>, std::vector<Index>> sharers;
    for (Index index = 0; index < map.size(); ++index) {
      for (const binary::Symbol* symbol : shared_objects(process.file(index))) {
        const Index home = provider(map, index, *symbol);
        if (home != index && home != loader::none) sharers[{home, symbol->name}].push_back(index);
      }
    }
    std::map<std::pair<Index, Index>, std::vector<Name>> repeats;
    for (auto& [object, files] : sharers) {
      const auto& [home, name] = object;
      std::erase_if(files, [&](Index index) { return !destroys(process.file(index), name); });
      if (!files.empty() && destroys(process.file(home), name)) files.insert(files.begin(), home);
      for (const Index other : files) {
        const Name guard = guard_of(name);
        if (provider(map, files.front(), guard) != provider(map, other, guard))
          repeats[{files.front(), other}].push_back(name);
      }
    }
    for (const auto& [files, names] : repeats) drafts.push_back(report(process, files.first, files.second, names));
  }

  /// Files that clash under one entry may not in another order. UNIQUE objects are shared with no link between files.
  void nominate(std::vector<Suspects>& pairs) override {
    pairs.insert(pairs.end(), clashes_.begin(), clashes_.end());
    for (const File* file : context().catalog.files()) {
      for (const binary::Symbol* symbol : shared_objects(*file)) {
        if (symbol->linkage != binary::Linkage::unique || !destroys(*file, symbol->name)) continue;
        const File* first = context().catalog.definers(symbol->name).front().file;
        if (first != file && destroys(*first, symbol->name)) pairs.push_back({first, file});
      }
    }
  }

 private:
  /// The variables that the file can lose to another, less those that a shared guard protects everywhere.
  const std::vector<const binary::Symbol*>& shared_objects(const File& file) {
    const auto [entry, is_new] = shared_.try_emplace(&file);
    if (!is_new || file.object == nullptr) return entry->second;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (symbol.uses == 0 || !is_variable(symbol)) continue;
      const auto definers = context().catalog.definers(symbol.name);
      if (definers.size() < 2) continue;
      const Name guard = guard_of(symbol.name);
      if (!std::ranges::all_of(definers, [&](const auto& definer) { return shares_guard(definer, guard); })) {
        entry->second.push_back(&symbol);
      }
    }
    return entry->second;
  }

  bool destroys(const File& file, Name name) {
    if (file.object == nullptr) return false;
    const std::vector<const binary::Symbol*>& shared = shared_objects(file);
    const bool is_shared = std::ranges::find(shared, name, &binary::Symbol::name) != shared.end();
    const auto [entry, is_new] = destroyed_.try_emplace({&file, is_shared});
    if (is_new) {
      const std::vector<Name> concerning = is_shared ? names_of(shared) : std::vector<Name>();
      entry->second = binary::initialisation(*file.object, concerning).destroyed_at_exit;
    }
    return has(entry->second, name);
  }

  Harm harm_of(const File& file, Name name) {
    const auto [entry, is_new] = constructions_.try_emplace(&file);
    if (is_new) entry->second = binary::constructions(*file.object, names_of(shared_objects(file)));
    const auto found = std::ranges::find(entry->second, name, &binary::Construction::object);
    if (found == entry->second.end()) return Harm::likely;
    if (found->allocates) return Harm::certain;
    const std::string_view destructor = found->destructor;
    const bool is_inert = destructor.starts_with("_ZNSt7__cxx1112basic_string") || destructor.starts_with("_ZNSsD") ||
                          contains(lower(destructor), "mutex");
    return is_inert ? Harm::unlikely : Harm::likely;
  }

  Draft report(const process::Process& process, Index first, Index second, std::vector<Name> names) {
    const File& winner = process.file(first);
    const File& loser = process.file(second);
    std::ranges::stable_sort(names, std::greater(), [&](Name name) { return harm_of(loser, name); });
    const Harm harm = harm_of(loser, names.front());
    const Severity severity = grade(harm, winner, loser);
    if (severity > Severity::note && reported_.emplace(&winner, &loser).second) clashes_.push_back({&winner, &loser});
    std::vector<std::string> objects;
    for (const Name name : names) objects.push_back(demangle(name));

    Draft draft("double-initialization", severity, owner_identity(winner, loser));
    draft.message = concat(both_named(winner, loser), " both construct and destroy ", in_words(objects, 1));
    draft.effect = "the process aborts or crashes as it exits, with \"double free\" or \"invalid pointer\"";
    if (harm != Harm::certain) {
      draft.effect = concat("if the object holds memory by then, ", draft.effect);
      draft.confidence = Confidence::medium;
    }
    draft.show(process, first, "constructs the object");
    draft.show(process, second, "constructs it again, at the same address");
    draft.show_promotion(context().environment, process, first);
    for (const Name name : names) draft.symbol(loser, name);
    advise_separation(draft, context(), winner, loser, names.front());
    return draft;
  }

  std::unordered_map<const File*, std::vector<const binary::Symbol*>> shared_;
  std::map<std::pair<const File*, bool>, std::vector<Name>> destroyed_;
  std::unordered_map<const File*, std::vector<binary::Construction>> constructions_;
  std::set<std::pair<const File*, const File*>> reported_;
  std::vector<Suspects> clashes_;
};

}  // namespace

std::unique_ptr<Check> double_initialization(const Context& context) {
  return std::make_unique<DoubleInitialization>(context);
}

}  // namespace linkclash::check
