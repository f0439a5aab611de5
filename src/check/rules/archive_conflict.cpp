// Two archives on one link line define a symbol differently, and the linker takes the first without a word.
#include <map>
#include <set>

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/digest.hpp"
#include "linkclash/buildtree/link.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using buildtree::Member;
using buildtree::Target;
using buildtree::Unit;

/// What a program is meant to be able to replace: its entry point, the allocator, and the sanitizers' settings.
bool is_replaceable(std::string_view name) {
  static const std::vector<std::string> patterns = {
      "main",   "LLVMFuzzer*",      "malloc",         "calloc",   "realloc",
      "free",   "aligned_alloc",    "posix_memalign", "memalign", "malloc_usable_size",
      "valloc", "pvalloc",          "_Znw*",          "_Zna*",    "_Zdl*",
      "_Zda*",  "__*san_default_*", "yywrap"};
  return matches_any(patterns, name);
}

bool is_test_double(std::string_view archive) {
  const std::string name = lower(base_name(archive));
  return contains(name, "mock") || contains(name, "stub") || contains(name, "fake");
}

/// CMake adds NAME_EXPORTS to the sources of a shared library; it changes only what is visible.
std::vector<std::string> meaningful(std::vector<std::string> macros) {
  std::erase_if(macros, [](const std::string& macro) { return macro.ends_with("_EXPORTS"); });
  return macros;
}

struct Definer {
  const std::string* archive = nullptr;
  const Member* member = nullptr;
};

/// The symbols that one link took from `winner` although `loser` defines them otherwise.
struct Conflict {
  std::set<Name> symbols;
  const Unit* used = nullptr;
  const Member* ignored = nullptr;
  Name example;
  const Unit* misled = nullptr;  ///< A member of the losing archive that refers to one of them.
};

class ArchiveConflict final : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    index_archives();
    for (const Target& target : context().build.targets) {
      const auto is_contested = [&](const std::string& archive) { return contested_.contains(archive); };
      if (target.is_archive || std::ranges::count_if(target.archives, is_contested) < 2) continue;
      const buildtree::Link link = buildtree::replay_link(target, context().build, context().objects);
      for (const auto& [archives, conflict] : conflicts_in(target, link)) {
        drafts.push_back(report(target, archives.first, archives.second, conflict, link.exact));
      }
    }
  }

 private:
  using Conflicts = std::map<std::pair<std::string, std::string>, Conflict>;

  void index_archives() {
    for (const auto& [archive, members] : context().build.members) {
      for (const Member& member : members) {
        if (member.object == nullptr) continue;
        for (const binary::Symbol& symbol : member.object->symbols()) {
          if (!symbol.defined || symbol.linkage != binary::Linkage::global) continue;
          std::vector<Definer>& known = definers_[symbol.name];
          if (known.empty() || known.back().archive != &archive) known.push_back({&archive, &member});
        }
      }
    }
    std::erase_if(definers_, [](const auto& entry) { return entry.second.size() < 2 || is_replaceable(entry.first); });
    for (const auto& [name, definers] : definers_) {
      for (const Definer& definer : definers) contested_.insert(*definer.archive);
    }
  }

  Conflicts conflicts_in(const Target& target, const buildtree::Link& link) {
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
          Conflict& conflict = conflicts[{used->input->path, *rival.archive}];
          conflict.symbols.insert(symbol.name);
          const bool is_misled = user.input->path == *rival.archive;
          if (conflict.used != nullptr && (conflict.misled != nullptr || !is_misled)) continue;
          conflict.used = used;
          conflict.ignored = rival.member;
          conflict.example = symbol.name;
          if (is_misled) conflict.misled = &user;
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
    const buildtree::Compilation* first = context().build.compilation_of(one.path);
    const buildtree::Compilation* second = context().build.compilation_of(other.path);
    if (first == nullptr || second == nullptr || first->source.empty() || first->source != second->source) return false;
    if (first->macros && second->macros && meaningful(*first->macros) != meaningful(*second->macros)) return false;
    return first->headers == second->headers;
  }

  const binary::Digests& digests(const Member& member) {
    const auto [known, is_new] = digests_.try_emplace(&member);
    if (is_new) known->second = binary::definition_digests(*member.object);
    return known->second;
  }

  [[nodiscard]] std::string describe_member(const std::string& archive, const Member& member) const {
    const environment::Environment& environment = context().environment;
    std::string text = concat(environment.short_path(archive), '(', member.name, ')');
    if (const Target* maker = context().build.target_of(archive)) text += concat(", of target ", maker->name);
    const buildtree::Compilation* compilation = context().build.compilation_of(member.path);
    if (compilation != nullptr && !compilation->source.empty()) text += concat(", from ", compilation->source);
    return text;
  }

  [[nodiscard]] Draft report(const Target& target, const std::string& winner, const std::string& loser,
                             const Conflict& conflict, bool exact) const {
    const environment::Environment& environment = context().environment;
    const std::string first = environment.short_path(winner);
    const std::string second = environment.short_path(loser);
    const std::string example = demangle(conflict.example);
    Severity severity = conflict.misled != nullptr && exact ? Severity::error : Severity::warning;
    if (is_test_double(winner) && !is_test_double(loser)) severity = Severity::note;

    const auto [low, high] = std::minmax({stable_file_name(winner), stable_file_name(loser)});
    Draft draft("archive-conflict", severity, concat(low, " & ", high));
    draft.confidence = exact ? Confidence::high : Confidence::medium;
    draft.message =
        concat("target ", target.name, " links ", first, " and ", second, ", which define ",
               conflict.symbols.size() == 1 ? example : counted(conflict.symbols.size(), "symbol"), " differently");
    draft.effect = conflict.misled != nullptr
                       ? concat(conflict.misled->member->name, " of ", second, " was written for its own ", example,
                                " but gets the one in ", first, ", so the two libraries' code is mixed")
                       : concat("the linker takes ", example, " from ", first, " with no warning; in another order, ",
                                target.name, " would run the one in ", second);
    draft.fix = concat("link only one of ", first, " and ", second, " into ", target.name,
                       "; if it needs both, make the clashing symbols static or rename them in one");
    draft.detail("used", describe_member(winner, *conflict.used->member));
    draft.detail("ignored", describe_member(loser, *conflict.ignored));
    draft.files = {environment.tree->display(winner), environment.tree->display(loser)};
    const loader::File members{.object = conflict.used->object};
    draft.symbol(members, conflict.example);
    for (const Name name : conflict.symbols) draft.symbol(members, name);
    if (const loader::File* output = context().catalog.at(target.output)) draft.blame(*output);
    return draft;
  }

  std::unordered_map<Name, std::vector<Definer>> definers_;  ///< Of the names that several archives define strongly.
  std::set<std::string_view> contested_;                     ///< Those archives.
  std::map<const Member*, binary::Digests> digests_;
};

}  // namespace

std::unique_ptr<Check> archive_conflict(const Context& context) { return std::make_unique<ArchiveConflict>(context); }

}  // namespace linkclash::check
