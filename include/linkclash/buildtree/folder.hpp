// Internal. Finds the files that a build's records name, also after the build folder has moved.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/source/tree.hpp"

namespace linkclash::buildtree {

/// The folder that a command ran in.
class Directory {
 public:
  Directory() = default;
  /// The top of a build folder, which was at `recorded` when its records were written. The tree must outlive this.
  Directory(const source::Tree& tree, std::string top, std::string recorded);

  [[nodiscard]] const source::Tree& tree() const { return *tree_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  /// After `cd folder`.
  [[nodiscard]] Directory enter(std::string_view folder) const;
  /// The real path of a file that a command named, or nothing when it is gone.
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
  /// The same, but a file that is gone gets the path that it would have.
  [[nodiscard]] std::string locate(std::string_view name) const;
  /// Every name that `find` could find in a folder, and perhaps more. Throws Error when the folder is unreadable.
  [[nodiscard]] std::vector<source::DirectoryEntry> list(std::string_view folder) const;

 private:
  /// The absolute path that a name had at build time.
  [[nodiscard]] std::string as_recorded(std::string_view name) const;

  const source::Tree* tree_ = nullptr;
  std::string top_;
  std::string recorded_;
  std::string path_;
};

}  // namespace linkclash::buildtree
