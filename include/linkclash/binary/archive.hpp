// Internal. Static libraries: GNU, BSD and thin archives.
#pragma once

#include <string>
#include <vector>

#include "linkclash/base/bytes.hpp"

namespace linkclash::binary {

struct ArchiveMember {
  std::string name;
  Blob content;
  bool external = false;  ///< Of a thin archive: `name` is a path from the archive's folder, and there is no content.
};

/// Leaves out the symbol index and the name table. Throws Error with the cause.
std::vector<ArchiveMember> read_archive(const Blob& file);

}  // namespace linkclash::binary
