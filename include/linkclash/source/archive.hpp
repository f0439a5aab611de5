// Internal. A wheel, conda package or image layer, inflated once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linkclash/source/layer.hpp"

namespace linkclash::source {

struct Member {
  std::string path;  ///< Relative and normal; it cannot leave the archive.
  FileKind kind = FileKind::file;
  bool is_hard_link = false;
  std::string link;
  std::uint64_t size = 0;
  std::optional<std::uint64_t> offset;  ///< In Archive::storage. Only what an audit may read is kept.
  std::string head;                     ///< The first few bytes of a file that was not kept.
};

struct Archive {
  std::vector<Member> members;
  Blob storage;

  /// Throws Error if the content was not kept.
  [[nodiscard]] Blob content(const Member& member) const;
};

struct Unpacked {
  std::shared_ptr<const Archive> archive;  ///< Null when the file is corrupt, or past a limit.
  std::string failure;
};

/// Unpacks wheels and conda packages in parallel, into one unlinked file. Throws Error if that cannot be written.
std::vector<Unpacked> unpack_packages(const Tree& tree, const std::vector<std::string>& paths,
                                      const std::string& temp_dir);

enum class Packing : std::uint8_t { unknown, zip, tar, gzip, zstd, bzip2 };

/// Enough first bytes for recognise_packing.
inline constexpr std::size_t packing_head_size = 512;

Packing recognise_packing(std::string_view head);

}  // namespace linkclash::source
