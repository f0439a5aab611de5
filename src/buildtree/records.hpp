// Internal. One reader for each kind of file in which a build system records its work.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "linkclash/buildtree/build_tree.hpp"

namespace linkclash::buildtree {

/// What one file tells. Several may each tell part of a compilation.
struct Records {
  std::vector<Product> targets;
  std::vector<std::pair<std::string, Compilation>> compilations;
  std::vector<std::string> faults;  ///< Of parts that could not be read, while the rest was.
};

/// Reads the file at `path` in the build folder `top`. Throws Error with the cause, and keeps what it had read.
using RecordReader = void (*)(const std::string& path, const Directory& top, Records& records);

/// The reader for a file of this name, or null.
RecordReader reader_for(std::string_view path);
/// The folder as the top of a build, when it holds a build system's files.
std::optional<Directory> as_build_folder(const source::Tree& tree, const std::string& folder,
                                         const std::vector<source::DirectoryEntry>& entries);

}  // namespace linkclash::buildtree
