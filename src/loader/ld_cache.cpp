#include "linkclash/loader/ld_cache.hpp"

#include <set>

#include "file_table.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::loader {
namespace {

// The layouts are those of glibc's dl-cache.h.
struct Layout {
  std::string_view magic;
  std::uint64_t count_at;
  std::uint64_t header_size;
  std::uint64_t entry_size;
};
constexpr Layout old_layout{"ld.so-1.7.0", 12, 16, 12};
constexpr Layout new_layout{"glibc-ld.so.cache1.1", 20, 48, 24};
constexpr std::uint64_t name_at = 4;
constexpr std::uint64_t path_at = 8;
constexpr std::uint64_t capabilities_at = 16;

std::uint64_t table_end(const Bytes& cache, const Layout& layout) {
  return layout.header_size + cache.read<std::uint32_t>(layout.count_at) * layout.entry_size;
}

/// Older caches do not record their byte order, but only the right one gives a table that fits the file.
Bytes in_own_order(std::string_view content, const Layout& layout) {
  const Bytes little(content);
  return table_end(little, layout) <= content.size() ? little : little.in_order(std::endian::big);
}

std::vector<CacheEntry> read_table(const Bytes& cache, const Layout& layout, const Bytes& strings) {
  std::vector<CacheEntry> entries;
  const std::uint64_t end = table_end(cache, layout);
  for (std::uint64_t at = layout.header_size; at < end; at += layout.entry_size) {
    entries.push_back({strings.string_at(cache.read<std::uint32_t>(at + name_at)),
                       strings.string_at(cache.read<std::uint32_t>(at + path_at)),
                       layout.entry_size > capabilities_at && cache.read<std::uint64_t>(at + capabilities_at) != 0});
  }
  return entries;
}

std::vector<std::string> matching_files(const source::Tree& tree, const std::string& pattern) {
  std::vector<std::string> paths;
  try {
    for (const source::DirectoryEntry& entry : tree.list(dir_name(pattern))) {
      // As in a shell, a wildcard does not match the dot that hides a file.
      if (entry.name.starts_with('.') && !base_name(pattern).starts_with('.')) continue;
      if (matches_pattern(base_name(pattern), entry.name)) paths.push_back(join_path(dir_name(pattern), entry.name));
    }
  } catch (const Error&) {
    return {};  // ldconfig, too, goes on without what it cannot read.
  }
  return paths;
}

struct Configuration {
  std::vector<std::string> folders;
  std::vector<std::string> visited;
  std::set<std::string> patterns;
};

void read_configuration(const source::Tree& tree, const std::string& path, Configuration& found) {
  // Far above any real system, where each is a few dozen at most.
  constexpr std::size_t max_files = 256;
  constexpr std::size_t max_patterns = 256;
  constexpr std::size_t max_folders = 4096;
  const auto is_full = [&](std::size_t size, std::size_t most, std::string_view what) {
    if (size >= most)
      source::note_truncated(tree.display("/etc/ld.so.conf"), concat("it names over ", most, ' ', what));
    return size >= most;
  };
  if (has(found.visited, path) || is_full(found.visited.size(), max_files, "files")) return;
  found.visited.push_back(path);
  const Blob file = read_if_present(tree, path);
  for (std::string_view line : split_lines(file.data)) {
    line = trim(line.substr(0, line.find('#')));
    if (line.starts_with('/')) {
      if (is_full(found.folders.size(), max_folders, "folders")) return;
      add_once(found.folders, line.substr(0, line.find('=')));
    }
    if (!line.starts_with("include ") && !line.starts_with("include\t")) continue;
    for (const std::string& word : words(line.substr(line.find_first_of(" \t")), " \t")) {
      const std::string pattern = normal_path(join_path(dir_name(path), word));
      if (found.patterns.contains(pattern)) continue;
      if (is_full(found.patterns.size(), max_patterns, "patterns")) return;
      found.patterns.insert(pattern);
      for (const std::string& included : matching_files(tree, pattern)) read_configuration(tree, included, found);
    }
  }
}

}  // namespace

std::vector<CacheEntry> parse_ld_cache(std::string_view content) {
  if (content.starts_with(old_layout.magic)) {
    const Bytes cache = in_own_order(content, old_layout);
    const std::uint64_t end = table_end(cache, old_layout);
    const Bytes rest = cache.from(end);
    // In the combined format the new table follows the old one, after at most 4 bytes of padding.
    const std::size_t padding = rest.text().substr(0, 4 + new_layout.magic.size()).find(new_layout.magic);
    if (padding == std::string_view::npos) return read_table(cache, old_layout, rest);
    content = rest.text().substr(padding);
  }
  if (!content.starts_with(new_layout.magic)) fail("not an ld.so.cache");
  const Bytes cache = in_own_order(content, new_layout);
  return read_table(cache, new_layout, cache);
}

std::vector<std::string> configured_folders(const source::Tree& tree) {
  Configuration found;
  read_configuration(tree, "/etc/ld.so.conf", found);
  return std::move(found.folders);
}

}  // namespace linkclash::loader
