// libstdc++ numbers each locale facet at first use, from a counter. Most facet ids are UNIQUE symbols, so every copy of
// the library that exports them shares them, even under RTLD_LOCAL. The counter and the other ids are not. Two copies
// then give one number to two facets, and streams and regular expressions get the wrong one.
#include <array>

#include "../copies.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

constexpr std::string_view system_runtime = "libstdc++.so.6";
constexpr std::size_t most_victims = 2;

bool is_system_runtime(const File& file) {
  return (file.object != nullptr ? file.object->header().soname.view() : base_name(file.path)) == system_runtime;
}

/// How much of the shared runtime's locales and streams a file uses.
std::size_t exposure(const File& file) {
  const auto is_runtime = [](const binary::Need& need) { return need.name.view() == system_runtime; };
  if (std::ranges::none_of(file.object->header().needs, is_runtime)) return 0;
  return 1 + std::ranges::count_if(file.object->symbols(), [](const binary::Symbol& symbol) {
           return !symbol.defined && (contains(symbol.name, "6locale") || contains(symbol.name, "basic_ios"));
         });
}

class LeakedCxxRuntime final : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    const loader::LinkMap& map = process.map();
    for (const File* leaker : leakers()) {
      const Index index = map.index_of(*leaker);
      for (Index other = 0; index != loader::none && other < map.size(); ++other) {
        const File& runtime = process.file(other);
        if (other == index || !(is_system_runtime(runtime) || has(leakers(), &runtime))) continue;
        if (mix(map, index, other)) drafts.push_back(report(process, index, other));
      }
    }
  }

  void nominate(std::vector<Suspects>& pairs) override {
    for (const File* leaker : leakers()) {
      for (const File* victim : victims_of(*leaker)) pairs.push_back({leaker, victim});
      for (const File* other : leakers()) {
        if (!same_owner(*leaker, *other)) pairs.push_back({leaker, other});
      }
    }
  }

  /// With no other runtime in sight the leak is still there, for whatever is installed next.
  void audit(Drafts& drafts) override {
    const loader::LinkMap& start = context().simulator.base().map();
    const Index preloaded = start.index_of(Name(system_runtime));
    if (context().catalog.platform().loader != LoaderKind::glibc) return;
    for (const File* leaker : leakers()) {
      const process::Reach reach = context().simulator.reach(*leaker);
      if (reach == process::Reach::none || leaker->object->header().kind != binary::ObjectKind::shared) continue;
      if (facet_id(*leaker)->linkage != binary::Linkage::unique) continue;
      const bool is_release = leaker->package != nullptr && !leaker->package->archive.empty();
      Severity grade = is_release && reach == process::Reach::certain ? Severity::error : Severity::warning;
      if (preloaded != loader::none && start.is_global(preloaded) && !is_release) grade = Severity::note;
      Draft& draft =
          drafts.emplace_back(describe_leak(*leaker, grade, "the shared libstdc++ of any other C++ library"));
      for (const File* victim : victims_of(*leaker)) {
        if (grade > Severity::note && victim->package != nullptr) draft.blame(*victim->package);
      }
    }
  }

 private:
  /// One of the standard facets' ids, which only libstdc++ itself defines.
  const binary::Symbol* facet_id(const File& file) const {
    for (const Name id : ids_) {
      for (const binary::Symbol* symbol : file.object->definitions(id)) {
        if (symbol->uses != 0 && (symbol->uses & binary::Use::copy) == 0) return symbol;
      }
    }
    return nullptr;
  }

  const std::vector<const File*>& leakers() {
    if (leakers_) return *leakers_;
    leakers_.emplace();
    const ruleset::Library* library = context().rules.find_library("libstdc++");
    for (const File* file : context().catalog.files()) {
      if (library == nullptr || is_system_runtime(*file) || facet_id(*file) == nullptr) continue;
      if (context().components.copy_of(*library, *file->object) != nullptr) leakers_->push_back(file);
    }
    return *leakers_;
  }

  /// The most exposed file of each of the most exposed packages.
  std::vector<const File*> victims_of(const File& leaker) const {
    std::vector<std::pair<std::size_t, const File*>> ranked;
    for (const File* file : context().catalog.files()) {
      if (file == &leaker || context().simulator.reach(*file) != process::Reach::certain) continue;
      if (const std::size_t count = exposure(*file); count > 0) ranked.emplace_back(count, file);
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<const File*> victims;
    for (const auto& [count, file] : ranked) {
      const auto is_owner = [file = file](const File* victim) { return same_owner(*victim, *file); };
      if (victims.size() < most_victims && std::ranges::none_of(victims, is_owner)) victims.push_back(file);
    }
    return victims;
  }

  Index counter_of(const loader::LinkMap& map, Index runtime) const {
    const Index numberer = provider(map, runtime, next_id_);
    return numberer == loader::none ? runtime : provider(map, numberer, counter_);
  }

  bool mix(const loader::LinkMap& map, Index leaker, Index other) const {
    const binary::Symbol& id = *facet_id(*map[leaker].file);
    if (map[other].file->object != nullptr) {
      return provider(map, leaker, id) == provider(map, other, id.name) &&
             counter_of(map, leaker) != counter_of(map, other);
    }
    // The platform's runtime was not read. It shares the counter when the earlier of the two is in the other's scope.
    const auto [early, late] = std::minmax(leaker, other);
    const bool in_scope = map.is_global(early) || map[early].root == map[late].root;
    const bool is_shared =
        id.linkage == binary::Linkage::unique && context().catalog.platform().loader == LoaderKind::glibc;
    return is_shared && !(in_scope && map[leaker].file->object->defines(counter_));
  }

  Draft describe_leak(const File& leaker, Severity grade, std::string_view other) const {
    const bool is_static = !leaker.object->header().soname.view().starts_with("libstdc++");
    Draft draft("leaked-cxx-runtime", grade, owner_identity(leaker, leaker));
    draft.message = concat(owner_name(leaker), is_static ? " exports a static" : " bundles a renamed",
                           " libstdc++ that mixes with ", other);
    draft.effect =
        "std::bad_cast, a crash, or numbers missing from text, wherever C++ streams or regular expressions are used";
    draft.blame(leaker).symbol(leaker, facet_id(leaker)->name);
    if (leaker.object->defines(counter_)) draft.symbol(leaker, counter_);
    if (const buildtree::Target* target = context().build.target_of(leaker.path); target != nullptr && is_static) {
      draft.fix = concat("Link ", target->name, " without -static-libstdc++, or add -Wl,--exclude-libs,libstdc++.a.");
    }
    return draft;
  }

  Draft report(const process::Process& process, Index leaker, Index other) const {
    const File& runtime = process.file(other);
    const Index parent = process.map()[other].parent;
    const bool show_user = is_system_runtime(runtime) && parent != loader::none && parent != leaker;
    const std::string whose = concat("the one that ", owner_name(process.file(show_user ? parent : other)), " uses");
    Draft draft = describe_leak(process.file(leaker), Severity::error, whose);
    draft.show(process, leaker, "exports the ids of its locale facets");
    draft.show(process, show_user ? parent : other,
               show_user ? "loads libstdc++.so.6, which shares them" : "shares them");
    return draft;
  }

  const std::array<Name, 3> ids_ = {Name("_ZNSt8numpunctIcE2idE"), Name("_ZNSt7__cxx118numpunctIcE2idE"),
                                    Name("_ZNSt7num_putIcSt19ostreambuf_iteratorIcSt11char_traitsIcEEE2idE")};
  const Name next_id_{"_ZNKSt6locale2id5_M_idEv"};
  const Name counter_{"_ZNSt6locale2id11_S_refcountE"};
  std::optional<std::vector<const File*>> leakers_;
};

}  // namespace

std::unique_ptr<Check> leaked_cxx_runtime(const Context& context) {
  return std::make_unique<LeakedCxxRuntime>(context);
}

}  // namespace linkclash::check
