#include "linkclash/buildtree/staging.hpp"

#include "linkclash/base/path.hpp"

namespace linkclash::buildtree {

void forget_staged_copies(environment::Environment& environment, const BuildTree& build,
                          const binary::ObjectCache& objects) {
  std::multimap<std::string_view, const Product*> by_name;
  for (const Product& target : build.targets) by_name.emplace(base_name(target.output), &target);

  std::erase_if(environment.binaries, [&](const std::string& path) {
    const auto [first, last] = by_name.equal_range(base_name(path));
    if (first == last || build.target_of(path) != nullptr) return false;
    const binary::Object* copy = objects.get(path).object.get();
    // Installing may strip a file and rewrite its search path, but leaves its dynamic symbols as they are.
    return copy != nullptr && std::any_of(first, last, [&](const auto& entry) {
             const binary::Object* original = objects.get(entry.second->output).object.get();
             return original != nullptr && std::ranges::equal(original->symbols(), copy->symbols());
           });
  });
}

}  // namespace linkclash::buildtree
