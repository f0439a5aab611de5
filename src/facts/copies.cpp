#include "linkclash/facts/copies.hpp"

#include <utility>

#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/runtimes.hpp"

namespace linkclash::facts {
namespace {

using component::Holder;
using component::Holding;
using loader::File;

using Exported = std::vector<std::pair<const Holding*, const Holder*>>;

const Exported& exported_by(const Context& context, const File& file) {
  static const Exported nothing;
  const auto& all = context.memo.once([&] {
    std::unordered_map<const File*, Exported> found;
    for (const Holding& holding : context.inventory) {
      if (holding.library != nullptr && has_own_rule(context, *holding.library)) continue;
      if (std::ranges::none_of(holding.holders, &Holder::is_static)) continue;
      for (const Holder& holder : holding.holders) {
        if (holder.exported) found[context.catalog.files()[holder.file]].emplace_back(&holding, &holder);
      }
    }
    return found;
  });
  const auto found = all.find(&file);
  return found != all.end() ? found->second : nothing;
}

void find_lost(const Context& context, const Meeting& meeting, Joined& copies) {
  const Holding& holding = *copies.holding;
  for (const Diversion& diversion : meeting.diversions) {
    const binary::Symbol& own = *diversion.reference;
    if (!component::is_own_definition(own)) continue;
    const bool belongs = holding.library != nullptr
                             ? context.components.library_of(own.name) == holding.library
                             : std::binary_search(holding.symbols.begin(), holding.symbols.end(), own.name);
    if (!belongs) continue;
    copies.lost.push_back(own.name);
    const bool is_resized = own.type == binary::SymbolType::data && diversion.actual->size != own.size;
    if (is_resized && !std::exchange(copies.sizes_differ, true)) std::swap(copies.lost.front(), copies.lost.back());
  }
}

}  // namespace

bool has_copies_that_can_join(const Context& context, const process::Process& process) {
  std::unordered_map<const Holding*, int> counts;
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    for (const auto& [holding, holder] : exported_by(context, process.file(index))) {
      if (++counts[holding] > 1) return true;
    }
  }
  return false;
}

const std::vector<Joined>& joined_copies(const Context& context, const Meeting& meeting) {
  return context.memo.of(std::tuple(meeting.victim, meeting.captor, meeting.diversions.size()), [&] {
    std::vector<Joined> found;
    for (const auto& [holding, loser] : exported_by(context, *meeting.victim)) {
      for (const auto& [other, winner] : exported_by(context, *meeting.captor)) {
        if (other != holding || !(loser->is_static || winner->is_static)) continue;
        Joined copies{holding, winner, loser};
        find_lost(context, meeting, copies);
        if (!copies.lost.empty()) found.push_back(std::move(copies));
      }
    }
    return found;
  });
}

bool have_same_content(const Context& context, const File& one, const File& other) {
  const std::pair key(std::min(one.id, other.id), std::max(one.id, other.id));
  return context.memo.of(key, [&] { return one.object->content() == other.object->content(); });
}

}  // namespace linkclash::facts
