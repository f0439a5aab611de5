// A library brings its own malloc or operator new, and only part of the process binds to it. Memory then gets
// allocated on one heap and freed on the other.
#include <array>
#include <map>
#include <set>

#include "../heaps.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;

/// One language's way to allocate.
struct Interface {
  std::string_view title;
  Name allocate;
  std::vector<Name> release;
  std::vector<std::string> runtimes;  ///< The names of its standard library.
  std::vector<std::string>
      handovers;  ///< That library's functions which allocate for the caller to free, or the reverse.
};

std::array<Interface, 2> make_interfaces() {
  return {{
      {"malloc",
       Name("malloc"),
       {Name("free")},
       {"libc.so*"},
       {"strdup", "__strdup", "strndup", "*asprintf*", "getline", "*getdelim", "open_memstream", "scandir*"}},
      {"operator new",
       Name("_Znwm"),
       {Name("_ZdlPv"), Name("_ZdlPvm")},
       {"libstdc++*", "libc++.*"},
       {"_ZNSs*", "_ZNSt7__cxx1112basic_string*", "_ZNKSt7__cxx11*3strEv", "_ZNSt3__112basic_string*",
        "_ZNSt6thread15_M_start_thread*"}},
  }};
}

/// The first function through which memory passes between a file and its standard library.
Name find_handover(const File& file, const Interface& interface) {
  for (const binary::Symbol& symbol : file.object->symbols()) {
    if (!symbol.defined && symbol.uses != 0 && matches_any(interface.handovers, symbol.name)) return symbol.name;
  }
  return {};
}

Index runtime_of(const loader::Loaded& loaded, const Interface& interface) {
  for (const loader::Resolution& need : loaded.needs) {
    if (matches_any(interface.runtimes, need.request)) return need.index;
  }
  return loader::none;
}

std::string title_of(const process::Process& process, const Heap& heap) {
  return heap.owner == loader::none ? "the system's heap" : concat("the heap of ", process.file(heap.owner).label);
}

class AllocatorReplaced : public Check {
 public:
  using Check::Check;

  // The first module to need libstdc++ decides for good where that library's own allocations go.
  void nominate(std::vector<Suspects>& pairs) override {
    const Name allocate = interfaces_.back().allocate;
    for (const File* allocator : context().catalog.files()) {
      if (context().simulator.entries_loading(*allocator).empty() || !heaps_.has_own_heap(*allocator, allocate))
        continue;
      std::set<const environment::Package*> paired;
      for (const File* user : context().catalog.files()) {
        if (same_owner(*user, *allocator) || context().simulator.entries_loading(*user).empty()) continue;
        if (!user->object->imports(allocate)) continue;
        if (user->package == nullptr || paired.insert(user->package).second) pairs.push_back({allocator, user});
      }
    }
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    if (!has_allocator(process)) return;
    for (const Interface& interface : interfaces_) {
      for (Index index = 0; index < process.map().size(); ++index) {
        if (!process.file(index).in_target) continue;
        if (std::optional<Draft> draft = judge(process, index, interface)) drafts.push_back(std::move(*draft));
      }
    }
  }

 private:
  bool has_allocator(const process::Process& process) {
    for (Index index = 0; index < process.map().size(); ++index) {
      const File& file = process.file(index);
      const auto [known, is_new] = is_allocator_.try_emplace(&file);
      if (is_new) {
        known->second = std::ranges::any_of(
            interfaces_, [&](const Interface& of) { return heaps_.has_own_heap(file, of.allocate); });
      }
      if (known->second) return true;
    }
    return false;
  }

  std::optional<Draft> judge(const process::Process& process, Index user, const Interface& interface) {
    const std::optional<Heap> heap = heaps_.reached_by(process.map(), user, interface.allocate);
    if (!heap) return std::nullopt;
    if (std::optional<Draft> draft = split_within_file(process, user, *heap, interface)) return draft;
    if (std::optional<Draft> draft = split_from_runtime(process, user, *heap, interface)) return draft;

    // An allocator that the process starts with was chosen for all of it.
    if (heap->owner == loader::none || heap->owner == user ||
        same_owner(process.file(heap->owner), process.file(user)) ||
        &process.opening_of(heap->owner) == process.openings().front().get()) {
      return std::nullopt;
    }
    Draft draft = draft_for(process, heap->owner, interface, Severity::note);
    draft.message = concat(owner_name(process.file(heap->owner)), " replaces ", interface.title, " for ",
                           owner_name(process.file(user)));
    draft.effect = "none, unless its memory is freed by a library that was loaded earlier";
    draft.show(process, user, concat("allocates on ", title_of(process, *heap)));
    return draft;
  }

  std::optional<Draft> split_within_file(const process::Process& process, Index user, const Heap& heap,
                                         const Interface& interface) {
    for (const Name release : interface.release) {
      const std::optional<Heap> other = heaps_.reached_by(process.map(), user, release);
      // A replacement may pass on memory that is not its own, so a call that gets to it at all is in good hands.
      if (!other || other->owner == heap.owner || has(other->route, heap.owner)) continue;
      Draft draft = draft_for(process, std::max(heap.owner, other->owner), interface, Severity::error);
      draft.show(process, user,
                 concat("allocates on ", title_of(process, heap), ", but frees on ", title_of(process, *other)));
      draft.symbol(process.file(user), release);
      return draft;
    }
    return std::nullopt;
  }

  std::optional<Draft> split_from_runtime(const process::Process& process, Index user, const Heap& heap,
                                          const Interface& interface) {
    const File& file = process.file(user);
    const Index runtime = runtime_of(process.map()[user], interface);
    const auto other =
        runtime != loader::none ? heaps_.reached_by(process.map(), runtime, interface.allocate) : std::nullopt;
    if (!other || other->owner == heap.owner) return std::nullopt;

    const auto [known, is_new] = handovers_.try_emplace({&file, &interface});
    if (is_new) known->second = find_handover(file, interface);
    const Name handover = known->second;
    // A library that keeps its heap to itself is within its rights.
    if (handover.empty() && heap.owner == user) return std::nullopt;
    Draft draft = draft_for(process, std::max(heap.owner, other->owner), interface,
                            handover.empty() ? Severity::warning : Severity::error);
    draft.show(process, user, concat("allocates and frees on ", title_of(process, heap)));
    draft.detail("but", concat(process.file(runtime).label, ", which it calls, uses ", title_of(process, *other)));
    if (handover.empty()) {
      draft.confidence = Confidence::medium;
    } else {
      draft.symbol(file, handover);
    }
    return draft;
  }

  [[nodiscard]] Draft draft_for(const process::Process& process, Index allocator, const Interface& interface,
                                Severity severity) const {
    const File& file = process.file(allocator);
    Draft draft("allocator-replaced", severity, identity(file));
    draft.message = concat(owner_name(file), " replaces ", interface.title, " for only part of the process");
    draft.effect = "memory from one heap is freed on another: a crash such as \"free(): invalid pointer\"";
    draft.show(process, allocator, concat("defines its own ", interface.title));
    draft.show_promotion(context().environment, process, allocator);
    draft.symbol(file, interface.allocate);
    return draft;
  }

  const std::array<Interface, 2> interfaces_ = make_interfaces();
  Heaps heaps_;
  std::unordered_map<const File*, bool> is_allocator_;
  std::map<std::pair<const File*, const Interface*>, Name> handovers_;
};

}  // namespace

std::unique_ptr<Check> allocator_replaced(const Context& context) {
  return std::make_unique<AllocatorReplaced>(context);
}

}  // namespace linkclash::check
