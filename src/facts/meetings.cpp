#include "linkclash/facts/meetings.hpp"

#include <map>

#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/facts/reach.hpp"
#include "linkclash/facts/runtimes.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using loader::File;
using loader::Index;

class Finder {
 public:
  Finder(const Context& context, const process::Process& process, Index from)
      : context_(context), process_(process), from_(from), victim_(process.file(from)) {}

  void add_to(std::vector<Meeting>& all) {
    // A module that was linked with a static libpython gets the interpreter's instead, which is as it must be.
    static const Name interpreter("Py_Initialize");
    const bool has_spare_python = context_.modules != nullptr && from_ != 0 && victim_.object->defines(interpreter);
    std::vector<Meeting> meetings;
    for (const loader::Binding& binding : process_.map().contested(from_)) {
      // A copy relocation moves a library's variable into the program on purpose.
      if (binding.definition == nullptr || ((binding.definition->uses | binding.reference->uses) & binary::copy) != 0)
        continue;
      if (!victim_.in_target && !is_accident(binding.to, *binding.reference)) continue;
      if (binding.to == 0 && has_spare_python) continue;
      auto meeting = std::ranges::find(meetings, binding.to, &Meeting::to);
      if (meeting == meetings.end()) meeting = meetings.insert(meeting, start(binding.to));
      const Symbol& reference = *binding.reference;
      // Files that were built together share their inline code and their libraries by design.
      const bool is_own_copy =
          reference.defined && (reference.linkage == binary::Linkage::global || reference.writable);
      if (meeting->is_habitual && !is_own_copy) continue;
      const loader::Definition intended = intended_for(reference);
      if (intended.file == nullptr || intended.file == meeting->captor) continue;
      meeting->diversions.push_back({&reference, intended, binding.definition});
    }
    for (Meeting& meeting : meetings) {
      if (!meeting.diversions.empty()) all.push_back(std::move(meeting));
    }
  }

 private:
  Meeting start(Index to) {
    const File& captor = process_.file(to);
    Meeting meeting{.from = from_, .to = to, .victim = &victim_, .captor = &captor};
    if (!same_owner(victim_, captor)) return meeting;
    meeting.is_forced_global = is_installed(victim_) && is_global_by_anothers_flags(to);
    meeting.is_habitual = meeting.is_forced_global ||
                          process_.opening_of(from_).entry == process_.opening_of(to).entry || has(linked(), to) ||
                          loads_both(process_.opening_of(from_).entry, captor);
    return meeting;
  }

  /// Whether a build diverts a call of one of the system's libraries without meaning to. The C library's functions are
  /// replaced on purpose, and a wrapper spells the name to find the function that it wraps.
  bool is_accident(Index to, const Symbol& reference) {
    const File& captor = process_.file(to);
    if (captor.object == nullptr || is_c_library(context_, victim_) || is_c_library(context_, captor)) return false;
    if (!captor.in_target)
      return is_library_name(context_, reference.name) && reference.linkage == binary::Linkage::global &&
             are_joined_by_build(to);
    if (captor.package != nullptr || reference.defined) return false;
    const File* intended = intended_for(reference).file;
    return intended != nullptr && !is_c_library(context_, *intended) &&
           !component::has_constant(*captor.object, concat(reference.name, '\0'));
  }

  /// No library of the system needs both, so their distribution has never run them together.
  bool are_joined_by_build(Index to) {
    const auto [known, is_new] = joined_.try_emplace(to);
    if (!is_new) return known->second;
    const std::vector<Index> captors = with_users(process_.map(), to);
    return known->second = std::ranges::none_of(with_users(process_.map(), from_), [&](Index user) {
             return !process_.file(user).in_target && has(captors, user);
           });
  }

  /// Whether another package has changed the flags that Python opens modules with, and left them so.
  [[nodiscard]] bool is_global_by_anothers_flags(Index index) const {
    const process::Opening& opening = process_.opening_of(index);
    return opening.flags.global && !opening.flags_set_at.file.empty() &&
           opening.flags_set_at.file != opening.where.file &&
           context_.environment.owner(opening.flags_set_at.file) != process_.file(index).package;
  }

  bool loads_both(const process::Entry* entry, const File& captor) const {
    return entry != nullptr && has(context_.simulator.entries_loading(captor), entry);
  }

  const std::vector<Index>& linked() {
    if (linked_.empty()) linked_ = process_.map().closure(from_);
    return linked_;
  }

  loader::Definition intended_for(const Symbol& reference) {
    if (reference.defined) return {&victim_, &reference};
    if (!is_library_name(context_, reference.name)) return {};
    const auto fits = [&](const Symbol* symbol) {
      return reference.version.empty() || symbol->version == reference.version;
    };
    const auto definers = context_.catalog.definers(reference.name);
    for (const Index index : linked()) {
      const File& file = process_.file(index);
      for (const loader::Definition& definer : definers) {
        if (definer.file == &file && fits(definer.symbol)) return definer;
      }
      if (file.in_target || file.object == nullptr) continue;
      for (const Symbol* symbol : file.object->definitions(reference.name)) {
        if (fits(symbol)) return {&file, symbol};
      }
    }
    return {};
  }

  const Context& context_;
  const process::Process& process_;
  Index from_;
  const File& victim_;
  std::vector<Index> linked_;
  std::map<Index, bool> joined_;
};

}  // namespace

std::vector<Meeting> meetings_in(const Context& context, const process::Process& process) {
  std::vector<Meeting> meetings;
  for (Index from = 0; from < process.map().size(); ++from) {
    const File& file = process.file(from);
    if (file.in_target || (file.object != nullptr && context.modules == nullptr))
      Finder(context, process, from).add_to(meetings);
  }
  return meetings;
}

const MangledName& mangled(const Context& context, Name name) {
  return context.memo.of(name, [name] { return read_mangled_name(name); });
}

bool is_library_name(const Context& context, Name name) {
  return context.memo.of(name,
                         [&] { return !mangled(context, name).is_toolchain && !is_judged_elsewhere(context, name); });
}

const rehearsal::Outcome& rehearsed(const Context& context, const process::Process& process, Index winner,
                                    Index loser) {
  // Only the loser's users, and those of the winner that came with it, can change the outcome.
  std::vector<Index> objects = with_users(process.map(), loser);
  for (const Index user : with_users(process.map(), winner)) {
    if (process.file(user).package == process.file(winner).package) add_once(objects, user);
  }
  std::ranges::sort(objects);
  std::vector<std::size_t> key = {process.file(winner).id, process.file(loser).id};
  for (const Index each : objects) key.insert(key.end(), {process.file(each).id, process.map().contested(each).size()});
  if (context.modules == nullptr) key.insert(key.end(), {process.file(0).id, process.entries().size()});
  return context.memo.of(key, [&] { return context.rehearser.rehearse(process, winner, loser); });
}

}  // namespace linkclash::facts
