// The package records that are JSON: conda's, and pip's direct_url.json.
#include <charconv>
#include <unordered_map>

#include "files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/json.hpp"
#include "packages.hpp"

namespace linkclash::environment {
namespace {

using source::items_of;
using source::Json;
using source::member;
using source::text_of;

/// Conda rewrites the prefix inside some files as it installs them, which changes their hash and size.
PackageFile recorded_content(const Json& entry) {
  const std::string original = text_of(member(entry, "sha256"));
  const std::string installed = text_of(member(entry, "sha256_in_prefix"));
  if (!member(entry, "prefix_placeholder").is_null()) return {.hash = record_hash("sha256", installed)};
  const Json& size = member(entry, "size_in_bytes");
  return {.hash = record_hash("sha256", original), .size = size.is_number_integer() ? size.get<std::int64_t>() : -1};
}

Installed read_conda_record(const source::Tree& tree, const std::string& path) {
  const Json record = source::parse_json(read_metadata(tree, path).data, "the record");
  Package package{text_of(member(record, "name")), text_of(member(record, "version")), Manager::conda};
  for (const Json& entry : items_of(member(record, "depends"))) {
    const std::string text = text_of(entry);
    package.requirements.push_back({normal_package_name(text.substr(0, text.find_first_of(" <>=!")))});
  }
  std::unordered_map<std::string, const Json*> details;
  for (const Json& entry : items_of(member(member(record, "paths_data"), "paths"))) {
    details.emplace(text_of(member(entry, "_path")), &entry);
  }
  for (const Json& entry : items_of(member(record, "files"))) {
    const std::string relative = text_of(entry);
    if (relative.empty() || relative.ends_with(".pyc")) continue;
    const auto found = details.find(relative);
    PackageFile file = found != details.end() ? recorded_content(*found->second) : PackageFile{};
    file.path = join_path(dir_name(dir_name(path)), relative);
    package.files.push_back(std::move(file));
  }
  return {std::move(package), path};
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char* digits = text.data() + at + 1;
    unsigned char byte = 0;
    const bool escaped =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return decoded;
}

}  // namespace

void read_conda_packages(const source::Tree& tree, const std::string& prefix, Inventory& inventory) {
  const std::string folder = join_path(prefix, "conda-meta");
  std::vector<std::string> paths;
  for (const std::string& name : names_in(tree, folder)) {
    if (name.ends_with(".json")) paths.push_back(join_path(folder, name));
  }
  inventory.read_each(tree, paths, read_conda_record);
}

std::string editable_folder(std::string_view direct_url) {
  constexpr std::string_view scheme = "file://";
  const Json record = Json::parse(direct_url, nullptr, false);
  const std::string url = text_of(member(record, "url"));
  const Json& editable = member(member(record, "dir_info"), "editable");
  if (!editable.is_boolean() || !editable.get<bool>() || !url.starts_with(scheme)) return {};
  return percent_decoded(std::string_view(url).substr(scheme.size()));
}

}  // namespace linkclash::environment
