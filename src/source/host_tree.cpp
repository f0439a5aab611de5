#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/layer.hpp"
#include "mapping.hpp"

namespace linkclash::source {
namespace {

/// Below this size, copying a file costs less than mapping and unmapping it.
constexpr std::size_t smallest_mapped = std::size_t{64} * 1024;

FileKind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return FileKind::file;
  if (S_ISDIR(mode)) return FileKind::directory;
  return S_ISLNK(mode) ? FileKind::symlink : FileKind::other;
}

Status status_of(const struct stat& facts) {
  return {kind_of(facts.st_mode),
          static_cast<std::uint64_t>(facts.st_size),
          {static_cast<std::uint64_t>(facts.st_dev), static_cast<std::uint64_t>(facts.st_ino)}};
}

struct OpenFile {
  Descriptor descriptor;
  std::size_t size = 0;
};

/// Looks before it opens, since opening a device can have effects, and again after, in case the file was swapped.
OpenFile open_regular(const std::string& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) fail(system_message(errno));
  if (!S_ISREG(facts.st_mode)) fail("not a regular file");
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (file.number() < 0 || ::fstat(file.number(), &facts) != 0) fail(system_message(errno));
  if (!S_ISREG(facts.st_mode)) fail("not a regular file");
  return {std::move(file), static_cast<std::size_t>(facts.st_size)};
}

std::string read_first(const OpenFile& file, std::size_t size) {
  std::string content(std::min(size, file.size), '\0');
  std::size_t done = 0;
  while (done < content.size()) {
    const ssize_t count = ::read(file.descriptor.number(), content.data() + done, content.size() - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail(system_message(errno));
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  content.resize(done);
  return content;
}

class HostTree final : public Layer {
 public:
  [[nodiscard]] Node node_at(const std::string& path) const override {
    struct stat facts{};
    if (::lstat(path.c_str(), &facts) != 0) return {};
    Node node{status_of(facts)};
    if (node.status.kind == FileKind::symlink) {
      std::array<char, PATH_MAX> target{};
      const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
      if (size > 0) node.link.assign(target.data(), static_cast<std::size_t>(size));
    }
    return node;
  }

  [[nodiscard]] std::vector<DirectoryEntry> list_at(const std::string& path) const override {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
    if (!folder && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG)) return {};
    if (!folder) fail(system_message(errno));
    std::vector<DirectoryEntry> entries;
    for (;;) {
      errno = 0;
      const dirent* entry = ::readdir(folder.get());  // NOLINT(concurrency-mt-unsafe): the stream is this call's own.
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      const bool typed = entry->d_type != DT_UNKNOWN;
      entries.push_back(
          {std::string(name), typed ? kind_of(DTTOIF(entry->d_type)) : node_at(join_path(path, name)).status.kind});
    }
    if (errno != 0) fail(system_message(errno));
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
  }

  [[nodiscard]] Blob read_at(const std::string& path) const override {
    const OpenFile file = open_regular(path);
    if (file.size < smallest_mapped) return Blob::of(read_first(file, file.size));
    return map_file(file.descriptor, file.size, path);
  }

  [[nodiscard]] std::string head_at(const std::string& path, std::size_t size) const override {
    return read_first(open_regular(path), size);
  }

  // The kernel follows symlinks for these, in one call.
  [[nodiscard]] Status status(std::string_view path) const override {
    struct stat facts{};
    return ::stat(std::string(path).c_str(), &facts) == 0 ? status_of(facts) : Status{};
  }
  [[nodiscard]] std::vector<DirectoryEntry> list(std::string_view path) const override {
    return list_at(std::string(path));
  }
  [[nodiscard]] Blob read(std::string_view path) const override { return read_at(std::string(path)); }
  [[nodiscard]] std::string head(std::string_view path, std::size_t size) const override {
    return head_at(std::string(path), size);
  }
};

}  // namespace

std::shared_ptr<const Layer> host_layer() { return std::make_shared<const HostTree>(); }

std::shared_ptr<const Tree> host_tree() { return host_layer(); }

}  // namespace linkclash::source
