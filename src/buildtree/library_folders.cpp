// Trying each library in each folder is quickest for most commands. Some package managers give every library a folder
// of its own, which makes that quadratic, so after many misses the folders are listed once.
#include "library_folders.hpp"

#include <set>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::buildtree {

std::optional<std::string> LibraryFolders::find(const std::vector<std::string>& files) {
  constexpr std::size_t most_misses = 4096;
  if (!is_indexed_ && misses_ > most_misses) index_folders();
  const auto has_slash = [](const std::string& file) { return contains(file, "/"); };
  if (!is_indexed_ || std::ranges::any_of(files, has_slash)) {
    for (std::size_t folder = 0; folder < folders_.size(); ++folder) {
      if (auto path = find_in(folder, files)) return path;
    }
    return std::nullopt;
  }
  std::set<std::size_t> candidates(unlisted_.begin(), unlisted_.end());
  for (const std::string& file : files) {
    const auto found = holders_.find(lower(file));
    if (found != holders_.end()) candidates.insert(found->second.begin(), found->second.end());
  }
  for (const std::size_t folder : candidates) {
    if (auto path = find_in(folder, files)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> LibraryFolders::find_in(std::size_t folder, const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    if (std::string path = join_path(folders_[folder], file); directory_.find(path)) return path;
    ++misses_;
  }
  return std::nullopt;
}

void LibraryFolders::index_folders() {
  is_indexed_ = true;
  std::set<std::string_view> listed;
  for (std::size_t folder = 0; folder < folders_.size(); ++folder) {
    if (!listed.insert(folders_[folder]).second) continue;
    try {
      for (const source::DirectoryEntry& entry : directory_.list(folders_[folder]))
        holders_[lower(entry.name)].push_back(folder);
    } catch (const Error&) {
      unlisted_.push_back(folder);
    }
  }
}

}  // namespace linkclash::buildtree
