#include "linkclash/source/archive.hpp"

#include "linkclash/base/limits.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/file_names.hpp"
#include "unpack.hpp"

namespace linkclash::source {
namespace {

bool is_conda_part(const ZipEntry& entry) {
  return matches_pattern("info-*.tar.zst", entry.name) || matches_pattern("pkg-*.tar.zst", entry.name);
}

std::vector<Member> read_package(std::string_view bytes, Spool& spool) {
  Budget budget(bytes.size());
  const Packing packing = recognise_packing(bytes);
  if (is_compressed(packing)) return read_compressed_tar(packing, bytes, spool, budget);
  const std::vector<ZipEntry> entries = read_zip_directory(bytes, budget);
  if (std::ranges::count_if(entries, is_conda_part) != 2 || entries.size() > 3) return read_zip_members(entries, spool);

  // A .conda file stores two tar files, which zstd has compressed already.
  std::vector<Member> members;
  for (const ZipEntry& entry : entries) {
    if (!is_conda_part(entry)) continue;
    for (Member& member : read_compressed_tar(Packing::zstd, entry.packed, spool, budget)) {
      members.push_back(std::move(member));
    }
  }
  return members;
}

}  // namespace

Blob Archive::content(const Member& member) const {
  if (member.size == member.head.size()) return Blob::of(member.head);
  if (!member.offset) fail("not unpacked: it is stored sparse, or is neither a binary, Python source nor metadata");
  return {Bytes(storage.data).slice(*member.offset, member.size).text(), storage.owner};
}

std::string member_path(std::string_view name) {
  if (name.size() > longest_path) fail("a member's name is over ", longest_path, " bytes long");
  if (contains(name, {"\0", 1})) fail("corrupt: a member's name holds a NUL");
  std::string path = normal_path(name.substr(std::min(name.find_first_not_of('/'), name.size())));
  if (is_within(path, "..")) fail("the path ", name, " leaves the archive");
  if (static_cast<std::uint64_t>(std::ranges::count(path, '/')) > limits().depth) {
    fail("folders are nested over ", limits().depth, " deep (--max-depth raises the limit)");
  }
  return path == "." ? "" : path;
}

bool is_needed(std::string_view path, std::string_view head) {
  return is_source_or_metadata(path) || is_named_like_library(path) || (may_be_binary(path) && is_loadable(head));
}

std::uint64_t keep_if_needed(Member& member, Stream& stream, Spool& spool,
                             const std::function<void(std::string_view)>& observe) {
  const std::string head = stream.take_all(std::min<std::uint64_t>(member.size, magic_size));
  if (member.size == 0 || !is_needed(member.path, head)) {
    if (may_be_binary(member.path) || is_loadable(head)) member.head = head;
    return head.size();
  }
  if (member.size > limits().file_size) {
    fail("it is over ", size_in_words(limits().file_size), " (--max-file-size raises the limit)");
  }
  const std::uint64_t offset = spool.reserve(member.size);
  std::uint64_t done = 0;
  for (std::string_view piece = head; !piece.empty(); piece = stream.take(member.size - done)) {
    if (observe) observe(piece);
    spool.write(offset + done, piece);
    done += piece.size();
  }
  member.offset = offset;
  return done;
}

std::vector<Unpacked> unpack_packages(const Tree& tree, const std::vector<std::string>& paths,
                                      const std::string& temp_dir) {
  Spool spool(temp_dir);
  std::vector<Unpacked> results(paths.size());
  std::vector<std::vector<Member>> members(paths.size());
  parallel_for(paths.size(), [&](std::size_t index) {
    try {
      members[index] = read_package(tree.read(paths[index]).data, spool);
    } catch (const SpoolError&) {
      throw;
    } catch (const Error& error) {
      results[index].failure = error.what();
    }
  });
  const Blob storage = spool.map();
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (!results[index].failure.empty()) continue;
    results[index].archive = std::make_shared<const Archive>(Archive{std::move(members[index]), storage});
  }
  return results;
}

}  // namespace linkclash::source
