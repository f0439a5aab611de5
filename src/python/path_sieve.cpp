#include "path_sieve.hpp"

#include <algorithm>
#include <utility>

#include "linkclash/base/path.hpp"

namespace linkclash::python {

void PathSieve::index_changes(const Finder& finder, std::span<const Value> path) {
  const auto is_same = [](const Value& one, const Value& other) {
    return one.text().data() == other.text().data() && one.text().size() == other.text().size();
  };
  const auto first = std::mismatch(path.begin(), path.end(), last_path_.begin(), last_path_.end(), is_same).first;
  const auto last = std::mismatch(path.rbegin(), path.rend(), last_path_.rbegin(), last_path_.rend(), is_same).first;
  for (auto item = first; item < last.base(); ++item) {
    if (!item->is_pathlike() || !item->text().starts_with('/') || !indexed_.insert(item->text()).second) continue;
    const auto& entries = finder.list(normal_path(item->text()));
    if (entries.empty()) empty_.push_back(normal_path(item->text()));
    for (const source::DirectoryEntry& entry : entries) holders_[top_name(entry.name)].insert(item->text());
  }
  last_path_.assign(path.begin(), path.end());
}

std::vector<std::string> PathSieve::folders_for(const Finder& finder, std::span<const Value> path,
                                                std::string_view name) {
  index_changes(finder, path);
  std::vector<std::string> found;
  if (const auto holders = holders_.find(name); holders != holders_.end()) {
    for (const Value& item : path) {
      if (holders->second.contains(item.text())) found.push_back(normal_path(item.text()));
    }
  }
  return found.empty() ? std::exchange(empty_, {}) : found;
}

}  // namespace linkclash::python
