#include "files.hpp"

#include <cstdlib>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

void check_metadata_size(std::string_view path, std::uint64_t size) {
  constexpr std::uint64_t largest = std::uint64_t{64} << 20;  // The record of a package of 200,000 files fits.
  if (size > largest) fail(base_name(path), " is over ", size_in_words(largest), ", too large for metadata");
}

Blob read_metadata(const source::Tree& tree, std::string_view path) {
  const source::Status status = tree.status(path);
  if (status.kind != source::FileKind::file) return {};
  check_metadata_size(path, status.size);
  return tree.read(path);
}

std::string optional_text(const source::Tree& tree, std::string_view path) {
  try {
    return std::string(read_metadata(tree, path).data);
  } catch (const Error&) {
    return {};
  }
}

std::vector<std::string> names_in(const source::Tree& tree, std::string_view folder) {
  try {
    std::vector<std::string> names;
    for (source::DirectoryEntry& entry : tree.list(folder)) {
      if (!is_apple_double(entry.name)) names.push_back(std::move(entry.name));
    }
    return names;
  } catch (const Error&) {
    return {};
  }
}

std::string real_folder(const source::Tree& tree, std::string_view path) {
  return tree.is_directory(path) ? tree.real_path(path).value_or("") : "";
}

std::string absolute_path(std::string_view path) {
  const std::string whole = path.starts_with('/') ? std::string(path) : join_path(current_folder(), path);
  // ".." after a symlink is the tree's to resolve.
  return contains(whole, "/..") ? whole : normal_path(whole);
}

std::string host_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables meanwhile.
  return value != nullptr ? value : "";
}

std::vector<std::string> field_values(std::string_view text, std::string_view key, char separator) {
  const bool has_body = separator == ':';  // As in mail: a long description follows the headers.
  if (has_body) text = text.substr(0, text.find("\n\n"));
  std::vector<std::string> values;
  for (const std::string_view line : split_lines(text)) {
    if (has_body && line.empty()) break;
    if (has_body && (line.starts_with(' ') || line.starts_with('\t'))) continue;
    const std::size_t end = line.find(separator);
    const std::string_view name = trim(line.substr(0, end));
    if (end != std::string_view::npos && name.size() == key.size() && lower(name) == lower(key)) {
      values.emplace_back(trim(line.substr(end + 1)));
    }
  }
  return values;
}

std::string field_value(std::string_view text, std::string_view key, char separator) {
  const std::vector<std::string> values = field_values(text, key, separator);
  return values.empty() ? "" : values.front();
}

}  // namespace linkclash::environment
