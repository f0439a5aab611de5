// Two wheels may ship one helper under one name, each bound to a core library under a name of its own: libhdf5_hl and
// libhdf5. The second wheel then hands the objects of its own core to a helper that calls the other.
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/facts/behaviours.hpp"
#include "linkclash/facts/collisions.hpp"
#include "linkclash/facts/owners.hpp"

namespace linkclash::facts {
namespace {

using binary::Call;
using binary::Place;
using binary::Symbol;
using loader::File;
using loader::Index;

/// Which arguments a helper's function hands, as they are, to functions of the core that keep state.
std::vector<std::size_t> arguments_handed_on(const Context& context, const File& helper, const Symbol& function,
                                             const File& core) {
  std::vector<std::size_t> handed;
  for (const Call& call : deep_behaviour(context, helper, function.value).calls) {
    const std::vector<const Symbol*> callee = core.object->definitions(Name(call.callee));
    if (callee.empty() || !deep_behaviour(context, core, callee.front()->value).uses_own_state) continue;
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
      if (call.arguments.front() == Place{binary::origin_of_argument(index)}) add_once(handed, index);
    }
  }
  return handed;
}

bool comes_from(const binary::Behaviour& caller, Place object, const File& core) {
  return std::ranges::any_of(caller.calls, [&](const Call& call) {
    return object == Place{binary::origin_of_result(call.callee)} && core.object->defines(Name(call.callee));
  });
}

bool are_one_library(const Context& context, const File& helper, const File& core) {
  return std::ranges::any_of(context.components.in(*core.object), [&](const component::Copy& copy) {
    return !copy.is_static && matches_any(copy.library->files, stable_file_name(helper.path));
  });
}

bool is_called_by_package(const Context& context, const loader::LinkMap& map, Index core, Index requester) {
  for (Index user = 0; user < map.size(); ++user) {
    if (user != requester && !same_owner(*map[user].file, *map[requester].file)) continue;
    if (has(map[user].needs, core, &loader::Resolution::index) &&
        !imports_from(context, *map[user].file, *map[core].file).empty())
      return true;
  }
  return false;
}

std::optional<SplitCore> weigh(const Context& context, const process::Process& process, const Collision& collision,
                               SplitCore core) {
  constexpr std::size_t most_places = 48;
  const File& requester = process.file(collision.requester);
  const File& own = process.file(core.own);
  std::unordered_map<std::string_view, std::vector<std::size_t>> handed;
  std::vector<Name> names;
  core.shares_objects = are_one_library(context, *collision.loser, own);
  for (const Symbol* reference : imports_from(context, requester, *collision.loser)) {
    const std::vector<const Symbol*> function = collision.winner->object->definitions(reference->name);
    if (!core.shares_objects && !function.empty()) {
      handed[reference->name] =
          arguments_handed_on(context, *collision.winner, *function.front(), process.file(core.foreign));
    }
    if (core.shares_objects || !handed[reference->name].empty()) names.push_back(reference->name);
  }
  if (names.empty()) return std::nullopt;
  core.route = route_to(context, process, collision.requester, names);
  // What such a core's functions are given first is an identifier, which only the copy that made it knows.
  const auto has_private_handles = [](const component::Copy& copy) { return copy.library->handles_are_private; };
  core.shares_objects =
      core.shares_objects || std::ranges::any_of(context.components.in(*own.object), has_private_handles);
  if (core.shares_objects) return core;
  for (const Route& route : routes_to(context, process, collision.requester, names, most_places)) {
    if (route.function == 0) continue;
    const binary::Behaviour& caller = own_behaviour(context, requester, route.function);
    for (const Call& call : caller.calls) {
      const auto is_of_core = [&](std::size_t index) { return comes_from(caller, call.arguments.at(index), own); };
      if (std::ranges::any_of(handed[call.callee], is_of_core)) return SplitCore{core.own, core.foreign, true, route};
    }
  }
  return core;
}

}  // namespace

std::optional<SplitCore> split_core(const Context& context, const process::Process& process,
                                    const Collision& collision) {
  const loader::LinkMap& map = process.map();
  std::optional<SplitCore> best;
  for (const binary::Need& need : collision.loser->object->header().needs) {
    const Index own = map.index_of(need.name);
    if (own == loader::none || map[own].file->object == nullptr) continue;
    const std::vector<const Symbol*>& calls = imports_from(context, *collision.winner, *map[own].file);
    const Index foreign = calls.empty() ? loader::none : map.bind(collision.winner_index, *calls.front()).to;
    if (foreign == loader::none || foreign == own || map[foreign].file->object == nullptr) continue;
    if (!has(map[collision.winner_index].needs, foreign, &loader::Resolution::index)) continue;
    if (!is_called_by_package(context, map, own, collision.requester)) continue;
    const std::optional<SplitCore> core = weigh(context, process, collision, {own, foreign});
    if (core && (!best || core->shares_objects)) best = core;
  }
  return best;
}

}  // namespace linkclash::facts
