#include "linkclash/facts/static_tls.hpp"

#include <set>

namespace linkclash::facts {
namespace {

using loader::File;
using process::Entry;

const loader::StaticTls& fullest(const loader::LinkMap& map) {
  return map.oldest_static_tls().used > map.static_tls().used ? map.oldest_static_tls() : map.static_tls();
}

bool uses_initial_exec(const Context& context, const File& file) {
  return file.object != nullptr && context.memo.of(&file, [&] {
    return (file.object->own_tls_uses() & binary::initial_exec_tls) != 0 ||
           std::ranges::any_of(file.object->symbols(), [](const binary::Symbol& symbol) {
             return (symbol.uses & binary::initial_exec_tls) != 0;
           });
  });
}

bool insists(const Context& context, const loader::LinkMap& map) {
  for (loader::Index index = context.simulator.base().map().size(); index < map.size(); ++index) {
    if (uses_initial_exec(context, *map[index].file)) return true;
  }
  return false;
}

}  // namespace

std::vector<StaticTlsUser> static_tls_users(const Context& context) {
  std::vector<StaticTlsUser> all;
  for (const Entry* entry : context.simulator.entries()) {
    if (entry->reach != process::Certainty::certain || entry->kind == Entry::Kind::program) continue;
    const loader::StaticTls& area = fullest(context.simulator.alone(*entry).map());
    if (area.used > 0) all.push_back({entry, area.used, area.capacity});
  }
  std::ranges::stable_sort(all, std::greater(), &StaticTlsUser::bytes);
  std::ranges::stable_partition(all, [](const StaticTlsUser& user) { return !user.entry->is_private(); });
  std::vector<StaticTlsUser> users;
  std::set<const File*> covered;
  for (StaticTlsUser& user : all) {
    const loader::LinkMap& map = context.simulator.alone(*user.entry).map();
    const std::size_t before = covered.size();
    for (const loader::Index holder : fullest(map).holders) covered.insert(map[holder].file);
    if (covered.size() == before) continue;
    user.insists = insists(context, map);
    users.push_back(user);
  }
  return users;
}

}  // namespace linkclash::facts
