#include "linkclash/source/layer.hpp"

#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::source {
namespace {

constexpr int max_links = 40;  // Linux gives up with ELOOP here.
constexpr std::size_t max_path_size = 4096;

}  // namespace

/// Walks `path` from a real folder, as the kernel does.
Layer::Resolved Layer::follow(Resolved from, std::string_view path) const {
  std::string pending(path);
  int links = 0;
  for (std::size_t at = 0; at <= pending.size();) {
    if (from.status.kind != FileKind::directory) return {};
    const std::size_t end = std::min(pending.find('/', at), pending.size());
    const std::string_view name = std::string_view(pending).substr(at, end - at);
    at = end + 1;
    if (name.empty() || name == ".") continue;
    std::string next = name == ".." ? std::string(dir_name(from.path)) : join_path(from.path, name);
    const Node node = node_at(next);
    if (node.status.kind != FileKind::symlink) {
      from = {std::move(next), node.status};
      continue;
    }
    if (++links > max_links || node.link.empty()) return {};
    if (node.link.starts_with('/')) from = {"/", node_at("/").status};
    pending = node.link + pending.substr(end);
    at = 0;
  }
  return from;
}

/// Folders are remembered, so resolving a file takes one look at its last name.
Layer::Resolved Layer::resolve_folder(std::string_view path) const {
  std::string key(path);
  Shard& shard = folders_.at(std::hash<std::string>()(key) % folders_.size());
  {
    const std::scoped_lock lock(shard.mutex);
    if (const auto found = shard.known.find(key); found != shard.known.end()) return found->second;
  }
  Resolved resolved = follow({"/", node_at("/").status}, path);
  const std::scoped_lock lock(shard.mutex);
  shard.known.emplace(std::move(key), resolved);
  return resolved;
}

Layer::Resolved Layer::resolve(std::string_view path) const {
  if (!path.starts_with('/') || path.size() > max_path_size || contains(path, {"\0", 1})) return {};
  return follow(resolve_folder(dir_name(path)), base_name(path));
}

Status Layer::status(std::string_view path) const { return resolve(path).status; }

std::optional<std::string> Layer::real_path(std::string_view path) const {
  Resolved resolved = resolve(path);
  if (resolved.status.kind == FileKind::missing) return std::nullopt;
  return std::move(resolved.path);
}

std::vector<DirectoryEntry> Layer::list(std::string_view path) const {
  const Resolved resolved = resolve(path);
  if (resolved.status.kind != FileKind::directory) return {};
  return list_at(resolved.path);
}

std::string Layer::regular_file(std::string_view path) const {
  Resolved resolved = resolve(path);
  if (resolved.status.kind == FileKind::missing) fail("No such file or directory");
  if (resolved.status.kind != FileKind::file) fail("not a regular file");
  return std::move(resolved.path);
}

Blob Layer::read(std::string_view path) const { return read_at(regular_file(path)); }

std::string Layer::head(std::string_view path, std::size_t size) const { return head_at(regular_file(path), size); }

}  // namespace linkclash::source
