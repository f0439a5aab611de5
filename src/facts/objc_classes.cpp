#include "linkclash/facts/objc_classes.hpp"

#include <map>

#include "linkclash/base/text.hpp"

namespace linkclash::facts {

const std::vector<SharedClasses>& shared_objc_classes(const Context& context) {
  return context.memo.once([&] {
    std::map<std::pair<std::uint32_t, std::uint32_t>, SharedClasses> by_ids;
    std::map<std::string, std::vector<const loader::File*>> definers;
    for (const loader::File* file : context.catalog.files()) {
      for (const std::string& name : file->object->objc_classes()) {
        std::vector<const loader::File*>& earlier = definers[name];
        if (has(earlier, file)) continue;
        for (const loader::File* other : earlier) {
          by_ids.try_emplace({other->id, file->id}, SharedClasses{other, file}).first->second.names.push_back(name);
        }
        earlier.push_back(file);
      }
    }
    std::vector<SharedClasses> all;
    all.reserve(by_ids.size());
    for (auto& [ids, shared] : by_ids) all.push_back(std::move(shared));
    return all;
  });
}

}  // namespace linkclash::facts
