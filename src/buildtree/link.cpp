// A linker takes every object file, but an archive member only to define a symbol that is undefined at that moment.
// So of two archives that define a symbol, the first one reached after the reference supplies it, with no message.
#include "linkclash/buildtree/link.hpp"

#include <set>
#include <unordered_set>
#include <utility>

#include "members.hpp"

namespace linkclash::buildtree {
namespace {

using binary::Linkage;
using binary::Symbol;

class Linker {
 public:
  Linker(const Product& target, const BuildTree& build, const binary::ObjectCache& objects)
      : target_(target), build_(build), objects_(objects), remembers_(target.remembers_archives) {}

  Link run() {
    for (const std::string& root : target_.roots) want(Name(root));
    // The C library's start-up code asks for main, which may be in an archive.
    const binary::Object* output = objects_.get(target_.output).object.get();
    if (output != nullptr && output->header().kind == binary::ObjectKind::executable) want(Name("main"));
    if (output != nullptr && output->header().format == binary::Format::macho) remembers_ = true;

    std::vector<const Input*> group;
    for (std::size_t index = 0; index < target_.inputs.size(); ++index) {
      const Input& input = target_.inputs[index];
      if (input.kind != Input::Kind::archive) {
        take({objects_.get(input.path).object.get(), &input});
      } else {
        group.push_back(&input);
        if (!remembers_ || input.whole) search(input);
      }
      const bool in_group =
          input.group != 0 && index + 1 < target_.inputs.size() && target_.inputs[index + 1].group == input.group;
      if (remembers_) {
        search_from_first(group);
      } else if (!in_group) {
        if (input.group != 0) search_in_turn(group);
        group.clear();
      }
    }
    return std::move(link_);
  }

 private:
  void want(Name name) {
    if (wanted_.insert(name).second) requests_.push_back(name);
  }

  void take(const Unit& unit) {
    const bool is_shared = unit.input->kind == Input::Kind::shared;
    if (!has_symbols(unit.object)) {
      link_.exact = link_.exact && is_shared;
      return;
    }
    link_.units.push_back(unit);
    for (const Symbol& symbol : unit.object->symbols()) {
      if (symbol.defined) {
        define(symbol, is_shared);
      } else if (symbol.linkage != Linkage::weak && !link_.definers.contains(symbol.name)) {
        want(symbol.name);
      }
    }
  }

  /// An object's definition replaces a shared library's, and a strong one replaces a weak one.
  void define(const Symbol& symbol, bool is_shared) {
    wanted_.erase(symbol.name);
    const bool is_firm = !is_shared && symbol.linkage == Linkage::global;
    const auto [known, is_first] = link_.definers.try_emplace(symbol.name, link_.units.size() - 1);
    const bool replaces_shared = !is_shared && link_.units[known->second].input->kind == Input::Kind::shared;
    if ((is_firm && firm_.insert(symbol.name).second) || replaces_shared) known->second = link_.units.size() - 1;
  }

  [[nodiscard]] bool is_wanted(const Member& member) const {
    return member.object != nullptr && std::ranges::any_of(member.object->symbols(), [&](const Symbol& symbol) {
             return symbol.defined && wanted_.contains(symbol.name);
           });
  }

  /// Visits `count` places in order, round after round, until a round leaves no new undefined symbol. `members_at`
  /// gives the members that a visit may take. A chain of references that runs backwards needs a round for each step,
  /// so later rounds visit only the places that define a newly wanted symbol.
  template <typename MembersAt, typename Visit>
  void search_in_rounds(std::size_t count, const MembersAt& members_at, const Visit& visit) {
    constexpr int full_rounds = 8;  // Together they cost about as much as the index.
    std::size_t handled = 0;
    for (int round = 0; round < full_rounds; ++round) {
      handled = requests_.size();
      for (std::size_t place = 0; place < count; ++place) visit(place);
      if (handled == requests_.size()) return;
    }
    std::unordered_multimap<Name, std::size_t> places;
    for (std::size_t place = 0; place < count; ++place) {
      for (const Member& member : members_at(place)) {
        if (member.object == nullptr || taken_.contains(&member)) continue;
        for (const Symbol& symbol : member.object->symbols()) {
          if (symbol.defined) places.emplace(symbol.name, place);
        }
      }
    }
    std::set<std::size_t> due;
    for (std::size_t next = 0;; ++next) {
      for (; handled < requests_.size(); ++handled) {
        const auto [first, last] = places.equal_range(requests_[handled]);
        for (auto entry = first; entry != last; ++entry) due.insert(entry->second);
      }
      if (due.empty()) return;
      const auto ahead = due.lower_bound(next);
      next = due.extract(ahead != due.end() ? ahead : due.begin()).value();
      visit(next);
    }
  }

  /// Goes through one archive until it has nothing more to give.
  void search(const Input& archive) {
    const std::span<const Member> members = build_.members_of(archive.path);
    const auto take_if_wanted = [&](std::size_t index) {
      const Member& member = members[index];
      if (taken_.contains(&member) || !(archive.whole || is_wanted(member))) return;
      taken_.insert(&member);
      take({member.object.get(), &archive, &member});
    };
    search_in_rounds(members.size(), [&](std::size_t index) { return members.subspan(index, 1); }, take_if_wanted);
  }

  /// GNU ld goes round a group until a round takes nothing.
  void search_in_turn(const std::vector<const Input*>& group) {
    const auto members_at = [&](std::size_t index) { return build_.members_of(group[index]->path); };
    search_in_rounds(group.size(), members_at, [&](std::size_t index) { search(*group[index]); });
  }

  /// lld gives each symbol to the first archive so far that defines it.
  void search_from_first(const std::vector<const Input*>& archives) {
    for (; offered_ < archives.size(); ++offered_) offer(*archives[offered_]);
    while (!requests_.empty()) {
      std::vector<Name> names = std::exchange(requests_, {});
      std::erase_if(names, [&](Name name) { return !offers_.contains(name); });
      std::ranges::sort(names, std::less<>());
      for (const Name name : names) {
        const Unit& unit = offers_.at(name);
        if (wanted_.contains(name) && taken_.insert(unit.member).second) take(unit);
      }
    }
  }

  void offer(const Input& archive) {
    for (const Member& member : build_.members_of(archive.path)) {
      if (member.object == nullptr) continue;
      for (const Symbol& symbol : member.object->symbols()) {
        if (!symbol.defined) continue;
        const bool is_first = offers_.try_emplace(symbol.name, Unit{member.object.get(), &archive, &member}).second;
        if (is_first && wanted_.contains(symbol.name)) requests_.push_back(symbol.name);
      }
    }
  }

  const Product& target_;
  const BuildTree& build_;
  const binary::ObjectCache& objects_;
  bool remembers_;
  Link link_;
  std::unordered_set<Name> wanted_;  ///< Undefined so far.
  std::vector<Name> requests_;       ///< Wanted names to look up, oldest first. Only search_from_first removes any.
  std::unordered_set<Name> firm_;    ///< Those with a strong definition in an object.
  std::unordered_set<const Member*> taken_;
  std::unordered_map<Name, Unit> offers_;  ///< The first archive member that defines each name.
  std::size_t offered_ = 0;                ///< How many archives are in `offers_`.
};

}  // namespace

const Unit* Link::definer(Name name) const {
  const auto found = definers.find(name);
  return found != definers.end() ? &units[found->second] : nullptr;
}

Link replay_link(const Product& target, const BuildTree& build, const binary::ObjectCache& objects) {
  return Linker(target, build, objects).run();
}

}  // namespace linkclash::buildtree
