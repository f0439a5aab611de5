// The readers of zip and tar files, and what they share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "linkclash/source/archive.hpp"
#include "spool.hpp"
#include "stream.hpp"

namespace linkclash::source {

inline constexpr std::size_t longest_path = 4096;  // Linux's PATH_MAX.

/// A member's name as Member::path has it; empty for the root. Throws Error if it leaves the archive or is too deep.
std::string member_path(std::string_view name);

/// Whether an audit may need a file of this name that starts so.
bool is_needed(std::string_view path, std::string_view head);

/// Reads the member's first bytes, and spools all of it if an audit may need it; `observe` then sees each piece.
/// Returns how many bytes it took from the stream.
std::uint64_t keep_if_needed(Member& member, Stream& stream, Spool& spool,
                             const std::function<void(std::string_view)>& observe = {});

/// Offsets are in the spool.
std::vector<Member> read_compressed_tar(Packing packing, std::string_view bytes, Spool& spool, Budget& budget);
/// Copies nothing: offsets are in `bytes`.
std::vector<Member> read_plain_tar(std::string_view bytes, Budget& budget);

struct ZipEntry {
  std::string_view name;
  std::string_view packed;
  std::uint64_t size = 0;
  std::uint32_t checksum = 0;
  std::uint16_t method = 0;
};

std::vector<ZipEntry> read_zip_directory(std::string_view bytes, Budget& budget);
/// Inflates in parallel. Offsets are in the spool.
std::vector<Member> read_zip_members(const std::vector<ZipEntry>& entries, Spool& spool);

}  // namespace linkclash::source
