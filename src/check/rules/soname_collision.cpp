// The loader keeps the first library that it meets under a SONAME, and gives it to every later request, whatever the
// requester's own search path holds.
#include <map>
#include <unordered_set>

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using loader::File;
using loader::Index;
using loader::LinkMap;

/// A request that got the winner where a search would have found the loser.
struct Collision {
  const process::Opening* opening = nullptr;
  const LinkMap* map = nullptr;
  Index requester = loader::none;
  Index winner_index = loader::none;
  const File* winner = nullptr;
  const File* loser = nullptr;
  const binary::Need* need = nullptr;
};

/// What the requester takes from the loser and cannot get anywhere now.
std::vector<Name> lost_symbols(const Collision& collision) {
  std::vector<Name> lost;
  for (const binary::Symbol& symbol : (*collision.map)[collision.requester].file->object->symbols()) {
    if (symbol.defined || symbol.uses == 0 || symbol.linkage == binary::Linkage::weak) continue;
    if (!collision.loser->object->defines(symbol.name)) continue;
    if (collision.map->bind(collision.requester, symbol).to == loader::none) lost.push_back(symbol.name);
  }
  return lost;
}

std::vector<Name> lost_versions(const Collision& collision) {
  const std::vector<Name>& offered = collision.winner->object->header().defined_versions;
  std::vector<Name> lost;
  for (const binary::VersionNeed& version : collision.need->versions) {
    const bool loser_has_it = has(collision.loser->object->header().defined_versions, version.name);
    if (!offered.empty() && !version.weak && loser_has_it && !has(offered, version.name)) lost.push_back(version.name);
  }
  return lost;
}

/// Parts of one project pass their objects to each other: libhdf5_hl and libhdf5, or libavformat and libavutil.
bool are_one_project(const component::Components& components, const File& one, const File& other) {
  constexpr std::size_t telling_prefix = std::string_view("libav").size();
  if (stable_file_name(one.path).substr(0, telling_prefix) == stable_file_name(other.path).substr(0, telling_prefix)) {
    return true;
  }
  return std::ranges::any_of(components.in(*other.object), [&](const component::Copy& copy) {
    return !copy.is_static && matches_any(copy.library->files, stable_file_name(one.path));
  });
}

bool keeps_state(const component::Components& components, const File& file) {
  return std::ranges::any_of(components.in(*file.object), [](const component::Copy& copy) {
    return !copy.is_static && !copy.library->families.empty();
  });
}

/// A library that the loser needs, and the other copy of it that the winner brings.
struct SplitCore {
  Index own = loader::none;
  Index foreign = loader::none;
  /// The package's own code uses the library, or it is known to keep state. Otherwise only a bundled helper does.
  bool is_central = false;
};

class SonameCollision : public Check {
 public:
  using Check::Check;

  void nominate(std::vector<Suspects>& pairs) override {
    std::map<std::string_view, std::vector<const File*>> namesakes;
    std::unordered_set<std::string_view> needed;
    for (const File* file : context().catalog.known()) {
      if (file->object == nullptr) continue;
      for (const binary::Need& need : file->object->header().needs) needed.insert(base_name(need.name));
      if (context().simulator.entries_loading(*file).empty()) continue;
      const Name soname = file->object->header().soname;
      if (!soname.empty() || base_name(file->path).starts_with("lib")) {
        namesakes[soname.empty() ? base_name(file->path) : soname.view()].push_back(file);
      }
    }
    for (auto& [name, files] : namesakes) {
      // Extension modules often share a SONAME such as _core.so, but nothing asks for them by it.
      if (!needed.contains(base_name(name))) continue;
      std::ranges::sort(files, {}, &File::path);
      std::vector<const File*> distinct;
      for (const File* file : files) {
        if (std::ranges::any_of(distinct, [&](const File* known) { return are_equal(*known, *file); })) continue;
        for (const File* known : distinct) pairs.push_back({known, file});
        distinct.push_back(file);
      }
    }
  }

  void inspect(const process::Process& process, Drafts& drafts) override {
    for (Index index = 0; index < process.map().size(); ++index) {
      examine(process, process.opening_of(index), process.map(), index, drafts);
    }
    for (const auto& opening : process.openings()) {
      if (opening->result.root != loader::none || opening->result.failures.empty()) continue;
      const LinkMap* attempt = opening->result.failures.front().attempt.get();
      for (Index index = opening->first_new; attempt != nullptr && index < attempt->size(); ++index) {
        examine(process, *opening, *attempt, index, drafts);
      }
    }
  }

 private:
  bool are_equal(const File& one, const File& other) {
    const auto [place, is_new] = equal_.try_emplace(std::minmax(one.id, other.id));
    if (is_new) place->second = one.object->content() == other.object->content();
    return place->second;
  }

  void examine(const process::Process& process, const process::Opening& opening, const LinkMap& map, Index requester,
               Drafts& drafts) {
    const loader::Loaded& loaded = map[requester];
    for (std::size_t place = 0; place < loaded.needs.size(); ++place) {
      const loader::Resolution& need = loaded.needs[place];
      if (need.passed_over == nullptr || need.passed_over->object == nullptr || need.file->object == nullptr) continue;
      if (are_equal(*need.file, *need.passed_over)) continue;
      judge(process,
            {&opening, &map, requester, need.index, need.file, need.passed_over,
             &loaded.file->object->header().needs[place]},
            drafts);
    }
  }

  [[nodiscard]] std::optional<SplitCore> split_core(const Collision& collision) const {
    const LinkMap& map = *collision.map;
    const File& requester = *map[collision.requester].file;
    for (const binary::Need& need : collision.loser->object->header().needs) {
      const Index own = map.index_of(need.name);
      if (own == loader::none || map[own].file->object == nullptr) continue;
      const auto& brought = map[collision.winner_index].needs;
      const auto foreign = std::ranges::find_if(brought, [&](const loader::Resolution& other) {
        return other.index != loader::none && other.index != own &&
               stable_file_name(other.request) == stable_file_name(need.name);
      });
      if (foreign == brought.end() || !are_one_project(context().components, *collision.loser, *map[own].file))
        continue;
      std::optional<SplitCore> core;
      for (Index user = 0; user < map.size(); ++user) {
        const bool is_of_requester = user == collision.requester || same_owner(*map[user].file, requester);
        if (!is_of_requester || !has(map[user].needs, own, &loader::Resolution::index)) continue;
        if (!core) core = {own, foreign->index, keeps_state(context().components, *map[own].file)};
        core->is_central = core->is_central || map[user].root == user;
      }
      if (core) return core;
    }
    return std::nullopt;
  }

  void judge(const process::Process& process, const Collision& collision, Drafts& drafts) const {
    const LinkMap& map = *collision.map;
    const File& requester = *map[collision.requester].file;
    const std::string name(base_name(collision.need->name));
    Draft draft("soname-collision", Severity::error,
                concat(stable_file_name(name), ' ', owner_identity(*collision.winner, *collision.loser)));
    const bool checks_versions = context().catalog.platform().loader == LoaderKind::glibc;
    const std::vector<Name> versions = checks_versions ? lost_versions(collision) : std::vector<Name>();
    const std::vector<Name> symbols = lost_symbols(collision);
    if (!versions.empty()) {
      draft.effect = concat("ImportError: version `", versions.front(), "' not found");
    } else if (!symbols.empty()) {
      draft.effect = concat("ImportError: undefined symbol: ", demangle(symbols.front()));
    } else if (const std::optional<SplitCore> core = split_core(collision)) {
      draft.effect =
          concat(owner_name(requester), " passes objects made by its own ", stable_file_name(map[core->own].file->path),
                 " to a helper that is bound to another copy, so those calls ",
                 core->is_central ? "fail or crash" : "may fail");
      // All the helpers of one library are one cause.
      draft.cause =
          concat(stable_file_name(map[core->own].file->path), ' ', owner_identity(*collision.winner, *collision.loser));
      if (!core->is_central) {
        draft.severity = Severity::warning;
        draft.confidence = Confidence::low;
      }
      draft.detail("copies", concat(map[core->own].file->label, " and ", map[core->foreign].file->label));
    } else if (collision.winner->in_target && collision.loser->in_target && requester.package != nullptr) {
      draft.severity = Severity::note;
      draft.effect =
          concat("none that the files show, but ", owner_name(requester), " runs a build that it was not tested with");
    } else {
      return;
    }
    if (collision.opening->guarded && collision.opening->result.root == loader::none) {
      draft.detail("caught", "the code catches the failure, and either reports it or goes on without the library");
    }

    const auto source_of = [](const File& file) { return file.in_target ? owner_name(file) : "the system"; };
    const std::string one = source_of(*collision.winner);
    const std::string other = source_of(*collision.loser);
    draft.message = one == other ? concat("two different libraries are named ", name)
                                 : concat(std::min(one, other), " and ", std::max(one, other),
                                          " ship different libraries named ", name);
    const bool came_earlier = collision.winner_index < collision.opening->first_new;
    draft.show(came_earlier ? process.opening_of(collision.winner_index) : *collision.opening, map,
               collision.winner_index, "loaded first, wins");
    draft.show(*collision.opening, map, collision.requester, "never loaded").blame(*collision.loser);
    draft.chains.back().steps.push_back(collision.loser->label);
    for (const Name symbol : symbols) draft.symbol(requester, symbol);
    drafts.push_back(std::move(draft));
  }

  std::map<std::pair<std::uint32_t, std::uint32_t>, bool> equal_;
};

}  // namespace

std::unique_ptr<Check> soname_collision(const Context& context) { return std::make_unique<SonameCollision>(context); }

}  // namespace linkclash::check
