#include "linkclash/source/archive_tree.hpp"

#include <atomic>

#include "linkclash/base/error.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::source {
namespace {

constexpr std::string_view whiteout_prefix = ".wh.";
constexpr std::string_view opaque_marker = ".wh..wh..opq";

/// Counts down from the top, far from the numbers of real devices.
std::uint64_t new_device() {
  static std::atomic<std::uint64_t> next = UINT64_MAX;
  return next--;
}

/// Removes the first name, and the slash after it, from a path.
std::string_view take_name(std::string_view& path) {
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(name.size() + 1, path.size()));
  return name;
}

/// The name, in its archive, of the folder `levels` above a member; empty above the archive's root.
std::string_view ancestor(std::string_view member, std::ptrdiff_t levels) {
  for (; levels > 0; --levels) member = dir_name(member);
  return member;
}

}  // namespace

ArchiveTree::ArchiveTree() : device_(new_device()) { new_item(nullptr, ""); }

ArchiveTree::Item* ArchiveTree::new_item(const Part* part, std::string_view name_in_archive) {
  if (items_.size() > limits().entries) {
    fail("it holds over ", limits().entries, " entries (--max-entries raises the limit)");
  }
  return &items_.emplace_back(Item{.part = part, .name_in_archive = name_in_archive, .inode = items_.size() + 1});
}

const ArchiveTree::Item* ArchiveTree::find(std::string_view path) const {
  const Item* item = &items_.front();
  while (!path.empty()) {
    const std::string_view name = take_name(path);
    if (name.empty()) continue;
    const auto child = item->children.find(name);
    if (child == item->children.end()) return nullptr;
    item = child->second;
  }
  return item;
}

/// Makes the folders that are missing, and follows symlinks as if the tree's root were the machine's.
ArchiveTree::Item* ArchiveTree::reach_folder(std::string_view path, const Part& part,
                                             std::string_view name_in_archive) {
  constexpr int max_links = 40;
  std::vector<Item*> trail = {&items_.front()};
  std::string expanded;
  for (int links = 0; !path.empty();) {
    const std::string_view name = take_name(path);
    if (name == ".." && trail.size() > 1) trail.pop_back();
    if (name.empty() || name == "." || name == "..") continue;
    auto& children = trail.back()->children;
    auto child = children.find(name);
    const Member* member = child != children.end() ? child->second->member : nullptr;
    if (member != nullptr && member->kind == FileKind::symlink) {
      if (++links > max_links) fail("the path ", name_in_archive, " passes through a loop of symlinks");
      if (member->link.starts_with('/')) trail.resize(1);
      expanded = concat(member->link, '/', path);
      path = expanded;
      continue;
    }
    if (child == children.end() || member != nullptr) {
      // Past a symlink the folder has no name in the archive.
      const std::ptrdiff_t below = path.empty() || links > 0 ? 0 : std::ranges::count(path, '/') + 1;
      const std::string_view own_name = links > 0 ? "" : ancestor(name_in_archive, below + 1);
      child = children.insert_or_assign(std::string(name), new_item(&part, own_name)).first;
    }
    trail.push_back(child->second);
  }
  return trail.back();
}

void ArchiveTree::insert(const Part& part, const Member& member, std::string_view path, const Placement& place) {
  const Item* original = member.is_hard_link ? find(place(member.link)) : nullptr;
  if (member.is_hard_link && (original == nullptr || original->member == nullptr)) {
    fail(member.path, " is a hard link to ", member.link, ", which is no file in the archive");
  }
  Item*& item = reach_folder(dir_name(path), part, member.path)->children[std::string(base_name(path))];
  const bool is_folder = member.kind == FileKind::directory;
  if (is_folder && item != nullptr && item->member == nullptr) return;  // Folders merge.
  item = new_item(original != nullptr ? original->part : &part, member.path);
  if (!is_folder) item->member = original != nullptr ? original->member : &member;
  if (original != nullptr) item->inode = original->inode;
}

void ArchiveTree::apply_whiteout(std::string_view path) {
  auto* folder = const_cast<Item*>(find(dir_name(path)));
  if (folder == nullptr) return;
  const std::string_view name = base_name(path);
  if (name == opaque_marker) return folder->children.clear();
  folder->children.erase(std::string(name.substr(whiteout_prefix.size())));
}

void ArchiveTree::add_package(std::shared_ptr<const Archive> archive, std::string label, const Placement& place) {
  const Part& part = parts_.emplace_back(Part{std::move(archive), std::move(label)});
  for (const Member& member : part.archive->members) {
    const std::string path = member.path.empty() ? "" : place(member.path);
    if (!path.empty()) insert(part, member, path, place);
  }
}

void ArchiveTree::add_layer(std::shared_ptr<const Archive> archive, Origin origin) {
  const Part& part = parts_.emplace_back(Part{std::move(archive), "", std::move(origin)});
  const auto is_whiteout = [](const Member& member) { return base_name(member.path).starts_with(whiteout_prefix); };
  const Placement at_root = [](std::string_view member) { return concat('/', member); };
  // A whiteout hides only what earlier layers hold, wherever it stands in its own.
  for (const Member& member : part.archive->members) {
    if (is_whiteout(member)) apply_whiteout(member.path);
  }
  for (const Member& member : part.archive->members) {
    if (!is_whiteout(member)) insert(part, member, at_root(member.path), at_root);
  }
}

Node ArchiveTree::node_at(const std::string& path) const {
  const Item* item = find(path);
  if (item == nullptr) return {};
  const FileId id{device_, item->inode};
  if (item->member == nullptr) return {{FileKind::directory, 0, id}};
  return {{item->member->kind, item->member->size, id}, item->member->link};
}

std::vector<DirectoryEntry> ArchiveTree::list_at(const std::string& path) const {
  const Item* folder = find(path);
  if (folder == nullptr) return {};
  std::vector<DirectoryEntry> entries;
  entries.reserve(folder->children.size());
  for (const auto& [name, item] : folder->children) {
    entries.push_back({name, item->member != nullptr ? item->member->kind : FileKind::directory});
  }
  return entries;
}

const ArchiveTree::Item& ArchiveTree::file_at(std::string_view path) const {
  const Item* item = find(path);
  if (item == nullptr || item->member == nullptr) fail("not a regular file");
  return *item;
}

Blob ArchiveTree::read_at(const std::string& path) const {
  const Item& item = file_at(path);
  return item.part->archive->content(*item.member);
}

std::string ArchiveTree::head_at(const std::string& path, std::size_t size) const {
  const Item& item = file_at(path);
  if (!item.member->offset) return item.member->head.substr(0, size);
  return std::string(item.part->archive->content(*item.member).data.substr(0, size));
}

std::string ArchiveTree::display(std::string_view path) const {
  const Item* item = find(path);
  if (item == nullptr || item->name_in_archive.empty() || item->part->label.empty()) return std::string(path);
  return concat(item->part->label, '!', item->name_in_archive);
}

std::optional<Origin> ArchiveTree::origin(std::string_view path) const {
  const Item* item = find(path);
  return item != nullptr && item->part != nullptr ? item->part->origin : std::nullopt;
}

}  // namespace linkclash::source
