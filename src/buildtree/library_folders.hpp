// Internal. The folders in which a linker looks for the libraries that -l names.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "linkclash/buildtree/folder.hpp"

namespace linkclash::buildtree {

class LibraryFolders {
 public:
  LibraryFolders(std::vector<std::string> folders, const Directory& directory)
      : folders_(std::move(folders)), directory_(directory) {}

  /// The first folder that holds any of the files wins, and there the first of the files does.
  std::optional<std::string> find(const std::vector<std::string>& files);

 private:
  std::optional<std::string> find_in(std::size_t folder, const std::vector<std::string>& files);
  void index_folders();

  std::vector<std::string> folders_;
  const Directory& directory_;
  std::size_t misses_ = 0;
  bool is_indexed_ = false;
  /// The folders that hold each name, which is in lower case since some file systems ignore case.
  std::unordered_map<std::string, std::vector<std::size_t>> holders_;
  std::vector<std::size_t> unlisted_;  ///< Folders that cannot be listed, but may still be searched.
};

}  // namespace linkclash::buildtree
