// Internal. A tree that resolves symlinks itself, one name at a time, and so can be stacked with others.
#pragma once

#include <array>
#include <mutex>
#include <unordered_map>

#include "linkclash/source/tree.hpp"

namespace linkclash::source {

/// What one name is, with no symlink followed.
struct Node {
  Status status;
  std::string link;
};

/// The `_at` methods take a path whose folders are all real.
class Layer : public Tree {
 public:
  [[nodiscard]] virtual Node node_at(const std::string& path) const = 0;
  [[nodiscard]] virtual std::vector<DirectoryEntry> list_at(const std::string& path) const = 0;
  [[nodiscard]] virtual Blob read_at(const std::string& path) const = 0;
  [[nodiscard]] virtual std::string head_at(const std::string& path, std::size_t size) const = 0;

  [[nodiscard]] Status status(std::string_view path) const override;
  [[nodiscard]] std::optional<std::string> real_path(std::string_view path) const override;
  [[nodiscard]] std::vector<DirectoryEntry> list(std::string_view path) const override;
  [[nodiscard]] Blob read(std::string_view path) const override;
  [[nodiscard]] std::string head(std::string_view path, std::size_t size) const override;

 private:
  struct Resolved {
    std::string path;
    Status status;
  };
  struct Shard {
    std::mutex mutex;
    std::unordered_map<std::string, Resolved> known;
  };

  [[nodiscard]] Resolved resolve(std::string_view path) const;
  [[nodiscard]] Resolved resolve_folder(std::string_view path) const;
  [[nodiscard]] Resolved follow(Resolved from, std::string_view path) const;
  [[nodiscard]] std::string regular_file(std::string_view path) const;

  mutable std::array<Shard, 8> folders_;
};

std::shared_ptr<const Layer> host_layer();

}  // namespace linkclash::source
