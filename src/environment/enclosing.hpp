// Finds which of many folders holds a path, with one lookup for each level of the path.
#pragma once

#include <string_view>

#include "linkclash/base/path.hpp"

namespace linkclash::environment {

/// The innermost folder that is `path` or holds it, or the end. `folders` is a set or map of normal paths.
template <typename Folders>
auto find_enclosing(const Folders& folders, std::string_view path) {
  for (; !path.empty() && !folders.empty(); path = dir_name(path)) {
    const auto found = folders.find(path);
    if (found != folders.end() || path == "/") return found;
  }
  return folders.end();
}

}  // namespace linkclash::environment
