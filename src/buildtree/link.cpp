// A linker takes every object file, but an archive member only to define a symbol that is undefined at that moment.
// So of two archives that define a symbol, the first one reached after the reference supplies it, with no message.
#include "linkclash/buildtree/link.hpp"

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
    for (const std::string& root : target_.roots) wanted_.emplace(root);
    // The C library's start-up code asks for main, which may be in an archive.
    const binary::Object* output = objects_.get(target_.output).object.get();
    if (output != nullptr && output->header().kind == binary::ObjectKind::executable) wanted_.emplace("main");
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
        is_new_wish_ = wanted_.insert(symbol.name).second || is_new_wish_;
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

  /// Goes through one archive until it has nothing more to give, and tells whether it gave anything.
  bool search(const Input& archive) {
    const std::size_t at_first = taken_.size();
    for (std::size_t before = SIZE_MAX; before != taken_.size();) {
      before = taken_.size();
      for (const Member& member : build_.members_of(archive.path)) {
        if (taken_.contains(&member) || !(archive.whole || is_wanted(member))) continue;
        taken_.insert(&member);
        take({member.object.get(), &archive, &member});
      }
    }
    return taken_.size() != at_first;
  }

  /// GNU ld goes round a group until a round takes nothing.
  void search_in_turn(const std::vector<const Input*>& group) {
    for (bool took_any = true; took_any;) {
      took_any = false;
      for (const Input* archive : group) took_any = search(*archive) || took_any;
    }
  }

  /// lld gives each symbol to the first archive so far that defines it.
  void search_from_first(const std::vector<const Input*>& archives) {
    for (; offered_ < archives.size(); ++offered_) offer(*archives[offered_]);
    while (!offers_.empty() && std::exchange(is_new_wish_, false)) {
      std::vector<Name> wishes(wanted_.begin(), wanted_.end());
      std::ranges::sort(wishes, std::less<>());
      for (const Name wish : wishes) {
        const auto offer = offers_.find(wish);
        if (offer == offers_.end() || !wanted_.contains(wish)) continue;
        if (taken_.insert(offer->second.member).second) take(offer->second);
      }
    }
  }

  void offer(const Input& archive) {
    for (const Member& member : build_.members_of(archive.path)) {
      if (member.object == nullptr) continue;
      for (const Symbol& symbol : member.object->symbols()) {
        if (symbol.defined) offers_.try_emplace(symbol.name, Unit{member.object.get(), &archive, &member});
      }
    }
    is_new_wish_ = true;
  }

  const Product& target_;
  const BuildTree& build_;
  const binary::ObjectCache& objects_;
  bool remembers_;
  Link link_;
  std::unordered_set<Name> wanted_;
  std::unordered_set<Name> firm_;
  std::unordered_set<const Member*> taken_;
  std::unordered_map<Name, Unit> offers_;
  std::size_t offered_ = 0;
  bool is_new_wish_ = false;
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
