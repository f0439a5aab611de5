#include "linkclash/facts/registries.hpp"

#include <tuple>

#include "linkclash/base/parallel.hpp"
#include "linkclash/facts/providers.hpp"

namespace linkclash::facts {
namespace {

using loader::File;
using Path = std::vector<const binary::Symbol*>;

Path find_path(const ruleset::Registry& registry, const File& file) {
  return file.object != nullptr ? component::registration_path(registry, *file.object) : Path();
}

const Path& path_of(const Context& context, const ruleset::Registry& registry, const File& file) {
  const std::vector<Path>& by_id = context.memo.of(&registry, [&] {
    const std::vector<const File*> files = context.catalog.known();
    std::vector<Path> paths(files.size());
    parallel_for(files.size(), [&](std::size_t id) { paths[id] = find_path(registry, *files[id]); });
    return paths;
  });
  if (file.id < by_id.size()) return by_id[file.id];
  // A search has found it since.
  return context.memo.of(std::pair(&registry, &file), [&] { return find_path(registry, file); });
}

}  // namespace

bool uses_registry(const Context& context, const ruleset::Registry& registry, const File& file) {
  return !path_of(context, registry, file).empty();
}

loader::Index registry_host(const Context& context, const ruleset::Registry& registry, const loader::LinkMap& map,
                            loader::Index index) {
  for (std::size_t step = 0; step < registry.through.size() && index != loader::none; ++step) {
    const Path& path = path_of(context, registry, *map[index].file);
    if (path.empty()) break;
    if (path[step] != nullptr) index = provider(map, index, *path[step]);
  }
  return index;
}

const component::Registrations& registered_items(const Context& context, const ruleset::Registry& registry,
                                                 const File& file) {
  return context.memo.of(std::pair(&registry, &file),
                         [&] { return component::registrations(registry, *file.object, context.components); });
}

const std::vector<std::string>& common_items(const Context& context, const ruleset::Registry& registry, const File& one,
                                             const File& other) {
  return context.memo.of(std::tuple(&registry, std::min(one.id, other.id), std::max(one.id, other.id)), [&] {
    std::vector<std::string> common;
    for (const auto& [name, symbol] : registered_items(context, registry, one)) {
      if (registered_items(context, registry, other).contains(name)) common.push_back(name);
    }
    return common;
  });
}

}  // namespace linkclash::facts
