// RPM keeps one header for each package: in SQLite from RHEL 9 on, and before that in a Berkeley DB hash file.
#include <sqlite3.h>

#include <map>
#include <memory>

#include "file_list.hpp"
#include "linkclash/base/path.hpp"
#include "packages.hpp"

namespace linkclash::environment {
namespace {

using Headers = std::vector<std::string>;

Headers headers_in_sqlite(std::string_view content) {
  constexpr std::size_t journal_mode = 18;
  std::string copy(content);
  // A database in memory can have no write-ahead log.
  if (copy.size() > journal_mode + 1) copy.replace(journal_mode, 2, "\1\1");
  sqlite3* opened = nullptr;
  sqlite3_open(":memory:", &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  const auto size = static_cast<sqlite3_int64>(copy.size());
  sqlite3_deserialize(opened, "main", reinterpret_cast<unsigned char*>(copy.data()), size, size,
                      SQLITE_DESERIALIZE_READONLY);
  // A view could compute for ever.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_stmt* prepared = nullptr;
  sqlite3_prepare_v2(opened, "SELECT blob FROM Packages", -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> query(prepared, sqlite3_finalize);
  Headers headers;
  while (prepared != nullptr && sqlite3_step(prepared) == SQLITE_ROW) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(prepared, 0));
    if (bytes != nullptr) headers.emplace_back(bytes, static_cast<std::size_t>(sqlite3_column_bytes(prepared, 0)));
  }
  if (sqlite3_errcode(opened) != SQLITE_DONE) fail(sqlite3_errmsg(opened));
  return headers;
}

/// A header is too long for a bucket, so each is a chain of overflow pages.
Headers headers_in_berkeley(std::string_view content) {
  constexpr std::uint32_t hash_magic = 0x061561;
  constexpr std::uint64_t page_header = 26;
  constexpr std::uint8_t overflow = 7;
  Bytes file(content);
  if (file.read<std::uint32_t>(12) != hash_magic) file = file.in_order(std::endian::big);
  const std::uint64_t page_size = file.read<std::uint32_t>(20);
  if (file.read<std::uint32_t>(12) != hash_magic || page_size < 512) fail("it is no Berkeley DB hash file");
  Headers headers;
  std::uint64_t pages_left = file.size() / page_size;
  for (std::uint64_t start = page_size; file.holds(start, page_size); start += page_size) {
    if (file.read<std::uint8_t>(start + 25) != overflow || file.read<std::uint32_t>(start + 12) != 0) continue;
    std::string& header = headers.emplace_back();
    for (std::uint64_t page = start; page != 0; page = file.read<std::uint32_t>(page + 16) * page_size) {
      if (pages_left-- == 0) fail("its pages form a loop");
      header += file.slice(page + page_header, file.read<std::uint16_t>(page + 22)).text();
    }
  }
  return headers;
}

/// An index of tags, and then their values.
class Header {
 public:
  enum Tag : std::uint32_t {
    name = 1000,
    version = 1001,
    release = 1002,
    folder_indexes = 1116,
    names = 1117,
    folders = 1118
  };

  explicit Header(std::string_view bytes) : bytes_(bytes, std::endian::big) {
    const std::uint64_t count = bytes_.read<std::uint32_t>(0);
    values_ = bytes_.from(8 + (count * 16));
    for (std::uint64_t at = 8; at < 8 + (count * 16); at += 16)
      entries_[bytes_.read<std::uint32_t>(at)] = {bytes_.read<std::uint32_t>(at + 8),
                                                  bytes_.read<std::uint32_t>(at + 12)};
  }

  std::vector<std::string_view> texts(Tag tag) {
    std::vector<std::string_view> found;
    for (std::uint64_t at = entries_[tag].offset; found.size() < entries_[tag].count; at += found.back().size() + 1)
      found.push_back(values_.string_at(at));
    return found;
  }

  std::string_view text(Tag tag) { return entries_[tag].count != 0 ? values_.string_at(entries_[tag].offset) : ""; }
  std::uint32_t number(Tag tag, std::uint64_t index) {
    return values_.read<std::uint32_t>(entries_[tag].offset + (index * 4));
  }

 private:
  struct Entry {
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
  };

  Bytes bytes_;
  Bytes values_;
  std::map<std::uint32_t, Entry> entries_;
};

Installed read_rpm(const source::Tree& tree, std::string_view bytes) {
  Header header(bytes);
  Package package{std::string(header.text(Header::name)),
                  concat(header.text(Header::version), '-', header.text(Header::release)), Manager::rpm};
  const std::vector<std::string_view> folders = header.texts(Header::folders);
  const std::vector<std::string_view> names = header.texts(Header::names);
  FileList files(tree, package);
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::uint32_t folder = header.number(Header::folder_indexes, index);
    if (folder < folders.size()) files.add(concat(folders[folder], names[index]));
  }
  return {std::move(package)};
}

}  // namespace

void read_rpm_packages(const source::Tree& tree, Inventory& inventory) {
  for (const char* path :
       {"/usr/lib/sysimage/rpm/rpmdb.sqlite", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages"}) {
    if (!tree.is_file(path)) continue;
    try {
      const Blob content = tree.read(path);
      const bool is_sqlite = std::string_view(path).ends_with(".sqlite");
      for (const std::string& header :
           is_sqlite ? headers_in_sqlite(content.data) : headers_in_berkeley(content.data)) {
        Installed installed = read_rpm(tree, header);
        if (!installed.package.files.empty()) inventory.installed.push_back(std::move(installed));
      }
    } catch (const Error& error) {
      inventory.problems.push_back({tree.display(path), error.what()});
    }
    return;
  }
}

}  // namespace linkclash::environment
