// Zip files, by PKWARE's APPNOTE.TXT. Installers go by the central directory at the end, and so does this.
#include <isa-l/crc.h>

#include <numeric>

#include "linkclash/base/parallel.hpp"
#include "linkclash/source/file_names.hpp"
#include "unpack.hpp"

namespace linkclash::source {
namespace {

constexpr std::uint32_t in_zip64_field = 0xFFFFFFFF;

/// The central directory.
Bytes find_directory(Bytes file) {
  constexpr std::size_t end_size = 22;
  constexpr std::size_t longest_comment = 0xFFFF;
  constexpr std::size_t locator_size = 20;
  const std::size_t earliest = file.size() - std::min(file.size(), end_size + longest_comment);
  const std::size_t found = file.from(earliest).text().rfind("PK\x05\x06");
  if (found == std::string_view::npos) {
    fail(file.text().starts_with("PK") ? "truncated: the zip directory at its end is missing" : "not a zip file");
  }
  const std::size_t end = earliest + found;
  if (end >= locator_size && file.from(end - locator_size).text().starts_with("PK\x06\x07")) {
    const Bytes record = file.from(file.read<std::uint64_t>(end - locator_size + 8));
    return file.slice(record.read<std::uint64_t>(48), record.read<std::uint64_t>(40));
  }
  return file.slice(file.read<std::uint32_t>(end + 16), file.read<std::uint32_t>(end + 12));
}

/// The extra field that holds the numbers too large for 32 bits.
Bytes zip64_field(Bytes extra) {
  while (extra.size() >= 4) {
    const Bytes field = extra.slice(4, extra.read<std::uint16_t>(2));
    if (extra.read<std::uint16_t>(0) == 1) return field;
    extra = extra.from(4 + field.size());
  }
  return {};
}

/// Reads the record at the front of `directory`, and removes it.
ZipEntry take_entry(Bytes file, Bytes& directory) {
  constexpr std::size_t record_size = 46;
  constexpr std::size_t local_header_size = 30;
  if (!directory.text().starts_with("PK\x01\x02")) fail("corrupt: the zip directory is invalid");
  const Bytes name = directory.slice(record_size, directory.read<std::uint16_t>(28));
  const Bytes extra = directory.slice(record_size + name.size(), directory.read<std::uint16_t>(30));
  if ((directory.read<std::uint16_t>(8) & 1) != 0) fail(name.text(), " is encrypted");

  std::size_t wide_numbers = 0;
  const auto number_at = [&](std::size_t offset) -> std::uint64_t {
    const auto narrow = directory.read<std::uint32_t>(offset);
    return narrow == in_zip64_field ? zip64_field(extra).read<std::uint64_t>(8 * wide_numbers++) : narrow;
  };
  const std::uint64_t size = number_at(24);
  const std::uint64_t packed_size = number_at(20);
  const Bytes local = file.from(number_at(42));
  if (!local.text().starts_with("PK\x03\x04")) fail("corrupt: ", name.text(), " is not where the zip directory says");
  const std::size_t start = local_header_size + local.read<std::uint16_t>(26) + local.read<std::uint16_t>(28);

  const ZipEntry entry{name.text(), local.slice(start, packed_size).text(), size, directory.read<std::uint32_t>(16),
                       directory.read<std::uint16_t>(10)};
  directory = directory.from(record_size + name.size() + extra.size() + directory.read<std::uint16_t>(32));
  return entry;
}

std::unique_ptr<Stream> open_entry(const ZipEntry& entry) {
  switch (entry.method) {
    case 0:
      return open_stream(Packing::unknown, entry.packed);
    case 8:
      return open_raw_deflate(entry.packed);
    case 12:
      return open_stream(Packing::bzip2, entry.packed);
    case 93:
      return open_stream(Packing::zstd, entry.packed);
    default:
      fail("its compression method, ", entry.method, ", is not supported");
  }
}

void inflate(const ZipEntry& entry, Member& member, Spool& spool) {
  const std::unique_ptr<Stream> stream = open_entry(entry);
  std::uint32_t checksum = 0;
  const std::uint64_t taken = keep_if_needed(member, *stream, spool, [&](std::string_view piece) {
    checksum = crc32_gzip_refl(checksum, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
  });
  if (!member.offset) return;
  if (taken != entry.size || !stream->take(1).empty()) fail("corrupt: its size is not what the zip directory says");
  if (checksum != entry.checksum) fail("corrupt: its checksum is wrong");
}

}  // namespace

std::vector<ZipEntry> read_zip_directory(std::string_view bytes, Budget& budget) {
  const Bytes file(bytes);
  std::vector<ZipEntry> entries;
  std::uint64_t packed_size = 0;
  for (Bytes directory = find_directory(file); !directory.empty();) {
    const ZipEntry& entry = entries.emplace_back(take_entry(file, directory));
    budget.charge_entry();
    budget.charge_bytes(entry.size);
    packed_size += entry.packed.size();
    if (packed_size > file.size()) fail("corrupt: its members overlap, as in a zip bomb");
  }
  return entries;
}

std::vector<Member> read_zip_members(const std::vector<ZipEntry>& entries, Spool& spool) {
  std::vector<Member> members;
  for (const ZipEntry& entry : entries) {
    if (entry.name.starts_with('/')) fail("the path ", entry.name, " leaves the archive");
    // pip writes a symlink in a wheel as a small file that holds the link's text.
    const FileKind kind = entry.name.ends_with('/') ? FileKind::directory : FileKind::file;
    members.push_back({.path = member_path(entry.name), .kind = kind, .size = entry.size});
  }
  std::vector<std::size_t> largest_first(entries.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(), [&](std::size_t index) { return entries[index].size; });
  parallel_for(entries.size(), [&](std::size_t rank) {
    Member& member = members[largest_first[rank]];
    if (member.size == 0 || !(may_be_binary(member.path) || is_source_or_metadata(member.path))) return;
    naming_failures(member.path, [&] { inflate(entries[largest_first[rank]], member, spool); });
  });
  return members;
}

}  // namespace linkclash::source
