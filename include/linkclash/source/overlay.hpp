// Internal. Trees mounted into one another.
#pragma once

#include <set>

#include "linkclash/source/layer.hpp"

namespace linkclash::source {

struct Mount {
  std::shared_ptr<const Layer> layer;
  std::string from = "/";    ///< A real path in `layer`.
  std::string inside = "/";  ///< Where that appears.
  bool opaque = false;       ///< It hides what is below it, as a bind mount does; otherwise folders merge.
  std::set<std::string, std::less<>> removed;  ///< Paths of the result that this mount does not supply.
};

/// Later mounts lie on top. Symlinks are resolved in the result, so mounting a folder at "/" works as chroot does.
std::shared_ptr<const Layer> overlay(std::vector<Mount> mounts);

/// Where a mount at `path` lands: symlinks are resolved in as much of it as exists.
std::string mount_point(const Tree& tree, std::string_view path);

}  // namespace linkclash::source
