// A library brings its own malloc or operator new, and only part of the process binds to it. Memory then gets
// allocated on one heap and freed on the other.
#include <set>

#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/heaps.hpp"

namespace linkclash::check {
namespace {

using facts::Heap;
using loader::File;
using loader::Index;
using Interface = ruleset::Allocator;

Index runtime_of(const loader::Loaded& loaded, const Interface& interface) {
  for (const loader::Resolution& need : loaded.needs) {
    if (matches_any(interface.libraries, need.request)) return need.index;
  }
  return loader::none;
}

std::string title_of(const process::Process& process, const Heap& heap) {
  return heap.owner == loader::none ? "the system's heap" : concat("the heap of ", process.file(heap.owner).label);
}

// The first module to need libstdc++ decides for good where that library's own allocations go.
void contest_users(const Context& context, Name allocate, Contests& contests) {
  for (const File* allocator : context.catalog.files()) {
    if (context.simulator.entries_loading(*allocator).empty() || !facts::has_own_heap(context, *allocator, allocate))
      continue;
    std::set<const environment::Package*> paired;
    for (const File* user : context.catalog.files()) {
      if (facts::same_owner(*user, *allocator) || context.simulator.entries_loading(*user).empty()) continue;
      if (!user->object->imports(allocate)) continue;
      if (user->package == nullptr || paired.insert(user->package).second) contests.between(*allocator, *user);
    }
  }
}

void contest(const Context& context, Contests& contests) {
  for (const Interface& interface : context.rules.runtimes.allocators) {
    if (interface.loads_late) contest_users(context, interface.allocates.front(), contests);
  }
}

bool has_allocator(const Context& context, const process::Process& process) {
  for (Index index = 0; index < process.map().size(); ++index) {
    if (facts::is_allocator(context, process.file(index))) return true;
  }
  return false;
}

Hazard hazard_for(const Context& context, const process::Process& process, Index allocator, const Interface& interface,
                  Conflict conflict) {
  const File& file = process.file(allocator);
  Hazard hazard("allocator-replaced", conflict, Reach::on_use, facts::identity(file));
  hazard.message = concat(facts::owner_name(file), " replaces ", interface.title, " for only part of the process");
  hazard.effect = "memory from one heap is freed on another: a crash such as \"free(): invalid pointer\"";
  hazard.show(process, allocator, concat("defines its own ", interface.title));
  hazard.show_promotion(context.environment, process, allocator);
  hazard.symbol(file, interface.allocates.front());
  return hazard;
}

std::optional<Hazard> split_within_file(const Context& context, const process::Process& process, Index user,
                                        const Heap& heap, const Interface& interface) {
  for (const Name release : interface.releases) {
    const std::optional<Heap> other = facts::heap_reached_by(context, process.map(), user, release);
    // A replacement may pass on memory that is not its own, so a call that gets to it at all is in good hands.
    if (!other || other->owner == heap.owner || has(other->route, heap.owner)) continue;
    Hazard hazard = hazard_for(context, process, std::max(heap.owner, other->owner), interface, Conflict::proven);
    const std::string split =
        concat("allocates on ", title_of(process, heap), ", but frees on ", title_of(process, *other));
    hazard.difference = concat(process.file(user).label, ' ', split);
    hazard.show(process, user, split);
    hazard.symbol(process.file(user), release);
    return hazard;
  }
  return std::nullopt;
}

std::optional<Hazard> split_from_runtime(const Context& context, const process::Process& process, Index user,
                                         const Heap& heap, const Interface& interface) {
  const File& file = process.file(user);
  const Index runtime = runtime_of(process.map()[user], interface);
  const auto other = runtime != loader::none
                         ? facts::heap_reached_by(context, process.map(), runtime, interface.allocates.front())
                         : std::nullopt;
  if (!other || other->owner == heap.owner) return std::nullopt;

  const Name handover = facts::handover_in(context, file, interface);
  // A private heap is safe while no memory passes to the runtime.
  if (handover.empty() && heap.owner == user) return std::nullopt;
  Hazard hazard = hazard_for(context, process, std::max(heap.owner, other->owner), interface,
                             handover.empty() ? Conflict::indicated : Conflict::proven);
  hazard.show(process, user, concat("allocates and frees on ", title_of(process, heap)));
  hazard.detail("but", concat(process.file(runtime).label, ", which it calls, uses ", title_of(process, *other)));
  hazard.difference = concat(file.label, " uses ", title_of(process, heap), ", and ", process.file(runtime).label,
                             " uses ", title_of(process, *other));
  if (!handover.empty()) hazard.symbol(file, handover);
  // An allocator uses standard strings only to print statistics, which few programs ask for.
  if (heap.owner == user && has(context.components.in(*file.object), false, &component::Copy::is_static))
    hazard.doubt("only the allocator's own code is split, as when it is asked for a report");
  return hazard;
}

std::optional<Hazard> split_from_library(const Context& context, const process::Process& process, Index user,
                                         const Heap& heap, const Interface& interface) {
  for (const loader::Resolution& need : process.map()[user].needs) {
    if (need.index == loader::none || !need.file->in_target) continue;
    const auto other = facts::heap_reached_by(context, process.map(), need.index, interface.allocates.front());
    if (!other || other->owner == heap.owner) continue;
    const File& file = process.file(user);
    const Name handover = facts::container_passed(context, file, *need.file, interface);
    if (handover.empty()) continue;
    const Index allocator = heap.owner != loader::none ? heap.owner : other->owner;
    Hazard hazard = hazard_for(context, process, allocator, interface, Conflict::proven);
    hazard.difference = concat(file.label, " uses ", title_of(process, heap), ", and hands containers to ",
                               need.file->label, ", which uses ", title_of(process, *other));
    // The cause is the file that takes one side's calls, and does not pass them to the allocator.
    const Index captor = (heap.owner == allocator ? *other : heap).route.front();
    hazard.show(process, captor, concat("takes part of the calls of ", interface.title));
    if (const process::Entry* entry = process.opening_of(captor).entry; entry != nullptr && entry->package != nullptr)
      hazard.blame(*entry->package);
    return hazard.show_promotion(context.environment, process, captor).symbol(file, handover);
  }
  return std::nullopt;
}

std::optional<Hazard> judge(const Context& context, const process::Process& process, Index user,
                            const Interface& interface) {
  const std::optional<Heap> heap = facts::heap_reached_by(context, process.map(), user, interface.allocates.front());
  if (!heap) return std::nullopt;
  if (std::optional<Hazard> hazard = split_within_file(context, process, user, *heap, interface)) return hazard;
  if (std::optional<Hazard> hazard = split_from_runtime(context, process, user, *heap, interface)) return hazard;

  if (std::optional<Hazard> hazard = split_from_library(context, process, user, *heap, interface)) return hazard;
  // An allocator that the process starts with was chosen for all of it.
  if (heap->owner == loader::none || heap->owner == user ||
      facts::same_owner(process.file(heap->owner), process.file(user)) ||
      &process.opening_of(heap->owner) == process.openings().front().get()) {
    return std::nullopt;
  }
  Hazard hazard = hazard_for(context, process, heap->owner, interface, Conflict::none);
  hazard.message = concat(facts::owner_name(process.file(heap->owner)), " replaces ", interface.title, " for ",
                          facts::owner_name(process.file(user)));
  hazard.effect = "none, unless its memory is freed by a library that was loaded earlier";
  hazard.show(process, user, concat("allocates on ", title_of(process, *heap)));
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  if (!has_allocator(context, process)) return;
  for (const Interface& interface : context.rules.runtimes.allocators) {
    for (Index index = 0; index < process.map().size(); ++index) {
      if (!process.file(index).in_target) continue;
      if (std::optional<Hazard> hazard = judge(context, process, index, interface))
        hazards.push_back(std::move(*hazard));
    }
  }
}

}  // namespace

extern const Check allocator_replaced = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
