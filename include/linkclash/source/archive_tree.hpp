// Internal. Archives laid one over another, as an installer or a container engine would unpack them.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "linkclash/source/archive.hpp"

namespace linkclash::source {

/// Fill it first, from one thread, and read it afterwards.
class ArchiveTree final : public Layer {
 public:
  /// The absolute path at which a member is installed; empty to leave it out.
  using Placement = std::function<std::string(std::string_view member)>;

  ArchiveTree();

  /// Its files are displayed as "LABEL!member".
  void add_package(std::shared_ptr<const Archive> archive, std::string label, const Placement& place);
  /// Applies its whiteouts to what is there, and then adds its files.
  void add_layer(std::shared_ptr<const Archive> archive, Origin origin);

  [[nodiscard]] Node node_at(const std::string& path) const override;
  [[nodiscard]] std::vector<DirectoryEntry> list_at(const std::string& path) const override;
  [[nodiscard]] Blob read_at(const std::string& path) const override;
  [[nodiscard]] std::string head_at(const std::string& path, std::size_t size) const override;
  [[nodiscard]] std::string display(std::string_view path) const override;
  [[nodiscard]] std::optional<Origin> origin(std::string_view path) const override;

 private:
  struct Part {
    std::shared_ptr<const Archive> archive;
    std::string label;
    std::optional<Origin> origin;
  };
  struct Item {
    const Part* part = nullptr;
    const Member* member = nullptr;  ///< Null for a folder.
    std::string_view name_in_archive;
    std::uint64_t inode = 0;
    std::map<std::string, Item*, std::less<>> children;
  };

  [[nodiscard]] const Item* find(std::string_view path) const;
  [[nodiscard]] const Item& file_at(std::string_view path) const;
  Item* new_item(const Part* part, std::string_view name_in_archive);
  Item* reach_folder(std::string_view path, const Part& part, std::string_view name_in_archive);
  void insert(const Part& part, const Member& member, std::string_view path, const Placement& place);
  void apply_whiteout(std::string_view path);

  std::uint64_t device_;
  std::deque<Part> parts_;
  std::deque<Item> items_;  ///< The first is the root.
};

}  // namespace linkclash::source
