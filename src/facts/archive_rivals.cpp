#include "linkclash/facts/archive_rivals.hpp"

#include <map>

#include "linkclash/base/text.hpp"
#include "linkclash/binary/digest.hpp"
#include "linkclash/buildtree/link.hpp"

namespace linkclash::facts {
namespace {

using buildtree::Member;
using buildtree::Product;
using buildtree::Unit;

/// CMake adds NAME_EXPORTS to the sources of a shared library; it changes only what is visible.
std::vector<std::string> meaningful(std::vector<std::string> macros) {
  std::erase_if(macros, [](const std::string& macro) {
    return macro.ends_with("_EXPORTS") || !(macro.starts_with("-D") || macro.starts_with("-U"));
  });
  return macros;
}

struct Definer {
  const std::string* archive = nullptr;
  const Member* member = nullptr;
};

class Rivals {
 public:
  explicit Rivals(const Context& context) : context_(context) { index_archives(); }

  void add_those_of(const Product& target, std::vector<ArchiveRivalry>& rivalries) {
    const auto is_contested = [&](const std::string& archive) { return contested_.contains(archive); };
    if (target.is_archive || std::ranges::count_if(target.archives, is_contested) < 2) return;
    const buildtree::Link link = buildtree::replay_link(target, context_.build, context_.objects);
    for (auto& [archives, rivalry] : conflicts_in(target, link)) {
      rivalry.target = &target;
      rivalry.winner = archives.first;
      rivalry.loser = archives.second;
      rivalry.is_exact = link.exact;
      rivalries.push_back(std::move(rivalry));
    }
  }

 private:
  using Conflicts = std::map<std::pair<std::string, std::string>, ArchiveRivalry>;

  void index_archives() {
    for (const auto& [archive, members] : context_.build.members) {
      for (const Member& member : members) {
        if (member.object == nullptr) continue;
        for (const binary::Symbol& symbol : member.object->symbols()) {
          if (!symbol.defined || symbol.linkage != binary::Linkage::global) continue;
          std::vector<Definer>& known = definers_[symbol.name];
          if (known.empty() || known.back().archive != &archive) known.push_back({&archive, &member});
        }
      }
    }
    std::erase_if(definers_, [&known = context_.rules.runtimes](const auto& entry) {
      return entry.second.size() < 2 || known.is_allocation(entry.first) || matches_any(known.replaceable, entry.first);
    });
    for (const auto& [name, definers] : definers_) {
      for (const Definer& definer : definers) contested_.insert(*definer.archive);
    }
  }

  Conflicts conflicts_in(const Product& target, const buildtree::Link& link) {
    Conflicts conflicts;
    for (const Unit& user : link.units) {
      for (const binary::Symbol& symbol : user.object->symbols()) {
        const auto rivals = symbol.defined ? definers_.end() : definers_.find(symbol.name);
        const Unit* used = rivals != definers_.end() ? link.definer(symbol.name) : nullptr;
        // An object file or a whole archive wins in any order, so it overrides on purpose.
        if (used == nullptr || used->member == nullptr || used->input->whole) continue;
        for (const Definer& rival : rivals->second) {
          if (*rival.archive == used->input->path || !has(target.archives, *rival.archive)) continue;
          if (!differ(*used->member, *rival.member, symbol.name)) continue;
          ArchiveRivalry& conflict = conflicts[{used->input->path, *rival.archive}];
          conflict.symbols.insert(symbol.name);
          const bool is_misled = user.input->path == *rival.archive;
          if (conflict.used != nullptr && (conflict.misled != nullptr || !is_misled)) continue;
          conflict.used = used->member;
          conflict.ignored = rival.member;
          conflict.example = symbol.name;
          if (is_misled) conflict.misled = user.member;
        }
      }
    }
    return conflicts;
  }

  bool differ(const Member& one, const Member& other, Name name) {
    if (is_same_source(one, other)) return false;
    const binary::Digests& ones = digests(one);
    const binary::Digests& others = digests(other);
    return ones.contains(name) && others.contains(name) && ones.at(name) != others.at(name);
  }

  /// One source text gives different code under -fPIC or another -O, and means the same.
  [[nodiscard]] bool is_same_source(const Member& one, const Member& other) const {
    const buildtree::Compilation* first = context_.build.compilation_of(one.path);
    const buildtree::Compilation* second = context_.build.compilation_of(other.path);
    if (first == nullptr || second == nullptr || first->source.empty() || first->source != second->source) return false;
    if (first->options && second->options && meaningful(*first->options) != meaningful(*second->options)) return false;
    return first->headers == second->headers;
  }

  const binary::Digests& digests(const Member& member) {
    const auto [known, is_new] = digests_.try_emplace(&member);
    if (is_new) known->second = binary::definition_digests(*member.object);
    return known->second;
  }

  const Context& context_;
  std::unordered_map<Name, std::vector<Definer>> definers_;  ///< Of the names that several archives define strongly.
  std::set<std::string_view> contested_;                     ///< Those archives.
  std::map<const Member*, binary::Digests> digests_;
};

}  // namespace

std::vector<ArchiveRivalry> archive_rivalries(const Context& context) {
  Rivals rivals(context);
  std::vector<ArchiveRivalry> rivalries;
  for (const Product& target : context.build.targets) rivals.add_those_of(target, rivalries);
  return rivalries;
}

}  // namespace linkclash::facts
