#include "linkclash/buildtree/folder.hpp"

#include "linkclash/base/path.hpp"

namespace linkclash::buildtree {

Directory::Directory(const source::Tree& tree, std::string top, std::string recorded)
    : tree_(&tree), top_(std::move(top)), recorded_(std::move(recorded)), path_(top_) {}

Directory Directory::enter(std::string_view folder) const {
  Directory entered = *this;
  entered.path_ = locate(folder);
  return entered;
}

std::string Directory::as_recorded(std::string_view name) const {
  const std::string here = is_within(path_, top_) ? join_path(recorded_, relative_to(path_, top_)) : path_;
  return normal_path(join_path(here, name));
}

std::optional<std::string> Directory::find(std::string_view name) const {
  if (top_ == recorded_) return tree_->real_path(join_path(path_, name));
  if (is_within(name, top_) && !is_within(name, recorded_)) return tree_->real_path(name);
  const std::string old_path = as_recorded(name);
  // What is at the old place now belongs to another build.
  if (is_within(old_path, recorded_)) return tree_->real_path(join_path(top_, relative_to(old_path, recorded_)));
  // The sources may have moved with the build folder, as when a whole checkout is restored on another machine.
  std::string_view was = dir_name(recorded_);
  for (std::string_view is = dir_name(top_); was.size() > 1; was = dir_name(was), is = dir_name(is)) {
    if (!is_within(old_path, was)) continue;
    if (auto moved = tree_->real_path(join_path(is, relative_to(old_path, was)))) return moved;
    break;
  }
  return tree_->real_path(old_path);
}

std::string Directory::locate(std::string_view name) const {
  if (auto found = find(name)) return std::move(*found);
  const std::string old_path = as_recorded(name);
  return is_within(old_path, recorded_) ? normal_path(join_path(top_, relative_to(old_path, recorded_))) : old_path;
}

std::vector<source::DirectoryEntry> Directory::list(std::string_view folder) const {
  std::vector<source::DirectoryEntry> entries = tree_->list(locate(folder));
  if (top_ == recorded_) return entries;
  // A file that did not move with its folder is found at the old place.
  for (source::DirectoryEntry& entry : tree_->list(as_recorded(folder))) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace linkclash::buildtree
