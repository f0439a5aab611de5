#include "linkclash/component/inventory.hpp"

#include <map>

#include "clusters.hpp"
#include "linkclash/base/parallel.hpp"

namespace linkclash::component {

std::vector<Holding> take_inventory(std::span<const binary::Object* const> objects, const Components& components,
                                    const buildtree::BuildTree& build, Depth depth) {
  std::vector<std::span<const Copy>> copies(objects.size());
  parallel_for(objects.size(), [&](std::size_t file) { copies[file] = components.in(*objects[file]); });

  std::map<std::string, Holding> holdings;
  for (std::size_t file = 0; file < objects.size(); ++file) {
    for (const Copy& copy : copies[file]) {
      Holding& holding = holdings[copy.library->name];
      if (holding.library == nullptr) {
        holding = {.name = copy.library->name, .library = copy.library};
        for (const std::string& marker : copy.library->markers) holding.symbols.emplace_back(marker);
        std::sort(holding.symbols.begin(), holding.symbols.end());
      }
      holding.holders.push_back({file, copy.version, copy.is_static, copy.exported});
    }
  }
  for (Holding& cluster : find_clusters(objects, components, build, depth)) {
    const std::string name = cluster.name;
    holdings.emplace(name, std::move(cluster));
  }

  std::vector<Holding> sorted;
  for (auto& [name, holding] : holdings) sorted.push_back(std::move(holding));
  return sorted;
}

}  // namespace linkclash::component
