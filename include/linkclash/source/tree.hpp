// Internal. A directory, wheel, package or image as one read-only file system.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/base/bytes.hpp"

namespace linkclash::source {

enum class FileKind : std::uint8_t { missing, file, directory, symlink, other };

/// Equal for hard links, as device and inode are to the loader.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  friend auto operator<=>(const FileId&, const FileId&) = default;
};

struct Status {
  FileKind kind = FileKind::missing;
  std::uint64_t size = 0;
  FileId id;
};

struct DirectoryEntry {
  std::string name;
  FileKind kind = FileKind::missing;  ///< Symlinks are not followed.
};

/// The image layer that brought a file.
struct Origin {
  std::string layer;
  std::string step;  ///< The Dockerfile instruction, when the image records it.
};

/// Paths are absolute within the tree, and symlinks never leave it. Every method is thread-safe.
class Tree {
 public:
  virtual ~Tree() = default;

  /// Follows symlinks; a loop or a dangling link is missing.
  [[nodiscard]] virtual Status status(std::string_view path) const = 0;
  /// With every symlink resolved, or nothing when the file is missing.
  [[nodiscard]] virtual std::optional<std::string> real_path(std::string_view path) const = 0;
  /// Sorted by name, and empty for what is no directory. Throws Error when it is unreadable.
  [[nodiscard]] virtual std::vector<DirectoryEntry> list(std::string_view path) const = 0;
  /// A regular file's content. Throws Error with the cause.
  [[nodiscard]] virtual Blob read(std::string_view path) const = 0;
  /// Up to `size` first bytes, to recognise a file by. Throws Error with the cause.
  [[nodiscard]] virtual std::string head(std::string_view path, std::size_t size) const = 0;
  /// The path as reports show it, such as "NAME.whl!member".
  [[nodiscard]] virtual std::string display(std::string_view path) const { return std::string(path); }
  [[nodiscard]] virtual std::optional<Origin> origin(std::string_view /*path*/) const { return std::nullopt; }

  [[nodiscard]] bool is_file(std::string_view path) const { return status(path).kind == FileKind::file; }
  [[nodiscard]] bool is_directory(std::string_view path) const { return status(path).kind == FileKind::directory; }
};

/// This machine's own file system. Each tree remembers the folders that it resolved, so keep one for one audit.
std::shared_ptr<const Tree> host_tree();

/// The files that the current Run read only in part, sorted: those that shrank while mapped, whose lost part read as
/// zeros, and those of `note_truncated`. With any, the audit is incomplete.
std::vector<std::string> truncated_files();
/// Records that reading a file stopped early, where no check would see it.
void note_truncated(std::string_view display, std::string_view cause);

}  // namespace linkclash::source
