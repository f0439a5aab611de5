// One caller's use of a stateful interface lands in two implementations: one copy sets an object up, and the other
// reads it. The families are data, in rules/libraries/.
#include <map>
#include <unordered_map>

#include "../captures.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using binary::Symbol;
using loader::File;
using loader::Index;
using ruleset::Family;

/// The members of one family that a file imports.
struct Calls {
  const ruleset::Library* library = nullptr;
  const Family* family = nullptr;
  std::vector<const Symbol*> references;
};

/// A copy that does some of the work, and one symbol that leads there.
using Implementations = std::map<Index, Name>;

Severity grade(const Family& family, const Versions& versions) {
  if (!versions.known()) return Severity::error;
  const auto is_stable = [&family](const std::string& version) {
    return !family.stable_since.empty() && compare_versions(version, family.stable_since) >= 0;
  };
  if (is_stable(versions.one) && is_stable(versions.other)) return Severity::note;
  return versions.differ() ? Severity::error : Severity::warning;
}

class SplitFamily : public Check {
 public:
  using Check::Check;

  void nominate(std::vector<Suspects>& pairs) override {
    std::vector<std::pair<const File*, const Family*>> captors;
    for (const process::Entry* entry : context().simulator.entries()) {
      const process::Process& process = context().simulator.alone(*entry);
      for (Index library = 0; library < process.map().size(); ++library) {
        for (const loader::Binding& binding : process.map().contested(library)) {
          const File& captor = process.file(binding.to);
          if (!binding.reference->defined || !captor.in_target || same_owner(captor, process.file(library))) continue;
          if (const Family* family = membership(binding.reference->name).family)
            add_once(captors, std::pair(&captor, family));
        }
      }
    }
    for (const auto& [captor, family] : captors) {
      for (const File* caller : context().catalog.files()) {
        if (!same_owner(*captor, *caller) && has(calls_of(*caller), family, &Calls::family))
          pairs.push_back({captor, caller});
      }
    }
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (context().catalog.platform().loader == LoaderKind::dyld) return;
    for (Index caller = 0; caller < process.map().size(); ++caller) {
      if (!process.file(caller).in_target) continue;
      for (const Calls& calls : calls_of(process.file(caller))) {
        Implementations reached;
        for (const Symbol* reference : calls.references) follow(process, caller, *reference, *calls.family, 0, reached);
        if (reached.size() > 1) report(process, caller, calls, reached, drafts);
      }
    }
  }

 private:
  /// The family of a name, with no references.
  const Calls& membership(Name name) {
    const auto [place, is_new] = memberships_.try_emplace(name);
    if (!is_new) return place->second;
    if (const ruleset::Library* library = context().components.library_of(name)) {
      for (const Family& family : library->families) {
        if (matches_any(family.symbols, name)) place->second = {library, &family};
      }
    }
    return place->second;
  }

  const std::vector<Calls>& calls_of(const File& file) {
    const auto [place, is_new] = calls_.try_emplace(&file);
    if (!is_new) return place->second;
    for (const Symbol& symbol : file.object->symbols()) {
      if (symbol.defined || symbol.uses == 0) continue;
      const Calls& member = membership(symbol.name);
      if (member.family == nullptr) continue;
      auto calls = std::ranges::find(place->second, member.family, &Calls::family);
      if (calls == place->second.end()) calls = place->second.insert(calls, member);
      calls->references.push_back(&symbol);
    }
    return place->second;
  }

  /// A function that hands its work to a captured member of its family is implemented by the captor.
  void follow(const process::Process& process, Index from, const Symbol& reference, const Family& family, int depth,
              Implementations& reached) {
    const loader::Binding binding = process.map().bind(from, reference);
    if (binding.definition == nullptr) return;
    bool forwards = false;
    for (const loader::Binding& inner : process.map().contested(binding.to)) {
      if (depth > 1 || !inner.reference->defined || membership(inner.reference->name).family != &family) continue;
      // Decoding does not show thread-local variables, but a family's functions are what they are there for.
      const bool reads_it =
          inner.reference->type == binary::SymbolType::tls && binding.definition->type == binary::SymbolType::function;
      if (!reads_it && !has(used_by(process.file(binding.to), *binding.definition), inner.reference->name)) continue;
      forwards = true;
      follow(process, binding.to, *inner.reference, family, depth + 1, reached);
    }
    if (!forwards) reached.emplace(binding.to, reference.name);
  }

  const std::vector<Name>& used_by(const File& file, const Symbol& function) {
    const auto [place, is_new] = used_.try_emplace(&function);
    if (is_new && function.type == binary::SymbolType::function) {
      place->second = binary::symbols_used_by(*file.object, function);
    }
    return place->second;
  }

  /// A captor that is not global wins only by being the first to load the library. When it takes a submodule to load
  /// it, and other modules of its package load the library without it, users may never import that one first.
  [[nodiscard]] bool may_never_come_first(const process::Process& process, Index captor, const File& library) const {
    const process::Entry* entry = process.opening_of(captor).entry;
    if (entry == nullptr || entry->kind != process::Entry::Kind::module || !contains(entry->name, ".")) return false;
    const auto with_captor = context().simulator.entries_loading(process.file(captor));
    return !process.map().is_global(captor) &&
           std::ranges::any_of(context().simulator.entries_loading(library), [&](const process::Entry* other) {
             return other->package == entry->package && !has(with_captor, other);
           });
  }

  void report(const process::Process& process, Index caller, const Calls& calls, const Implementations& reached,
              Drafts& drafts) const {
    // The intruder is the copy that the caller was not linked against.
    const std::vector<Index> linked = process.map().closure(caller);
    const auto intruder = std::ranges::find_if(reached, [&](const auto& copy) { return !has(linked, copy.first); });
    if (intruder == reached.end()) return;
    const auto other = intruder == reached.begin() ? std::next(intruder) : reached.begin();
    const File& captor = process.file(intruder->first);
    const File& victim = process.file(caller);
    if (same_owner(captor, victim)) return;

    const Versions versions = versions_of(context().components, calls.library, captor, process.file(other->first));
    Draft draft("symbol-capture", grade(*calls.family, versions),
                concat("split ", calls.library->name, ' ', owner_identity(captor, captor)));
    draft.message = concat(owner_name(victim), "'s use of ", calls.family->name, " is split between two copies of ",
                           calls.library->name, ", one of them in ", owner_name(captor));
    draft.effect = concat(
        "one copy sets an object up and the other reads it, ",
        draft.severity == Severity::note ? "which these two releases survive" : "so the call throws, fails or crashes");
    if (draft.severity == Severity::error &&
        may_never_come_first(process, intruder->first, process.file(other->first))) {
      draft.severity = Severity::warning;
      draft.detail("unsure", concat("it takes that very import: other parts of ", owner_name(captor), " load ",
                                    calls.library->name, " harmlessly"));
    }
    if (versions.known()) draft.detail("versions", concat(versions.one, " and ", versions.other));
    draft.show(process, intruder->first, "exports its own copy of some of the functions");
    draft.show(process, caller, concat("gets the rest from ", process.file(other->first).label));
    draft.show_promotion(context().environment, process, intruder->first);
    for (const auto& [copy, name] : reached) draft.symbol(victim, name);
    drafts.push_back(std::move(draft));
  }

  std::unordered_map<Name, Calls> memberships_;
  std::unordered_map<const File*, std::vector<Calls>> calls_;
  std::unordered_map<const Symbol*, std::vector<Name>> used_;
};

}  // namespace

std::unique_ptr<Check> symbol_capture_family(const Context& context) { return std::make_unique<SplitFamily>(context); }

}  // namespace linkclash::check
