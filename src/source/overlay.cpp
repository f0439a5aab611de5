#include "linkclash/source/overlay.hpp"

#include <map>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::source {
namespace {

std::string path_in(const Mount& mount, std::string_view path) {
  const std::string_view rest = relative_to(path, mount.inside);
  return rest.empty() ? mount.from : join_path(mount.from, rest);
}

class Overlay final : public Layer {
 public:
  explicit Overlay(std::vector<Mount> mounts) : top_first_(std::move(mounts)) { std::ranges::reverse(top_first_); }

  [[nodiscard]] Node node_at(const std::string& path) const override { return supplier_of(path).node; }

  [[nodiscard]] std::vector<DirectoryEntry> list_at(const std::string& path) const override {
    std::map<std::string, FileKind> merged;
    for (const Mount& mount : top_first_) {
      if (!is_within(path, mount.inside)) {
        if (!is_within(mount.inside, path)) continue;
        const std::string name(split(relative_to(mount.inside, path), '/').front());
        merged.emplace(name, node_at(join_path(path, name)).status.kind);
        continue;
      }
      if (!mount.removed.contains(path)) add_entries(mount, path, merged);
      if (mount.opaque) break;
    }
    std::vector<DirectoryEntry> entries;
    entries.reserve(merged.size());
    for (const auto& [name, kind] : merged) entries.push_back({name, kind});
    return entries;
  }

  [[nodiscard]] Blob read_at(const std::string& path) const override {
    const Mount& mount = holder_of(path);
    return mount.layer->read_at(path_in(mount, path));
  }

  [[nodiscard]] std::string head_at(const std::string& path, std::size_t size) const override {
    const Mount& mount = holder_of(path);
    return mount.layer->head_at(path_in(mount, path), size);
  }

  [[nodiscard]] std::string display(std::string_view path) const override {
    const Mount* mount = supplier_of(path).mount;
    return mount != nullptr && mount->from == mount->inside ? mount->layer->display(path) : std::string(path);
  }

  [[nodiscard]] std::optional<Origin> origin(std::string_view path) const override {
    const Mount* mount = supplier_of(path).mount;
    return mount != nullptr ? mount->layer->origin(path_in(*mount, path)) : std::nullopt;
  }

 private:
  struct Supplier {
    const Mount* mount = nullptr;
    Node node;
  };

  static void add_entries(const Mount& mount, const std::string& folder, std::map<std::string, FileKind>& merged) {
    for (const DirectoryEntry& entry : mount.layer->list_at(path_in(mount, folder))) {
      if (!mount.removed.contains(join_path(folder, entry.name))) merged.emplace(entry.name, entry.kind);
    }
  }

  [[nodiscard]] Supplier supplier_of(std::string_view path) const {
    bool leads_to_mount = false;
    for (const Mount& mount : top_first_) {
      if (!is_within(path, mount.inside)) {
        leads_to_mount = leads_to_mount || is_within(mount.inside, path);
        continue;
      }
      Node node = mount.removed.contains(path) ? Node{} : mount.layer->node_at(path_in(mount, path));
      if (node.status.kind != FileKind::missing) return {&mount, std::move(node)};
      if (mount.opaque) break;
    }
    return {nullptr, {{leads_to_mount ? FileKind::directory : FileKind::missing}}};
  }

  [[nodiscard]] const Mount& holder_of(std::string_view path) const {
    const Mount* mount = supplier_of(path).mount;
    if (mount == nullptr) fail("No such file or directory");
    return *mount;
  }

  std::vector<Mount> top_first_;
};

}  // namespace

std::shared_ptr<const Layer> overlay(std::vector<Mount> mounts) {
  return std::make_shared<const Overlay>(std::move(mounts));
}

std::string mount_point(const Tree& tree, std::string_view path) {
  for (std::string_view existing = path; existing.size() > 1; existing = dir_name(existing)) {
    const std::optional<std::string> real = tree.real_path(existing);
    if (real) return normal_path(concat(*real, path.substr(existing.size())));
  }
  return normal_path(path);
}

}  // namespace linkclash::source
