// The package records that are JSON: conda's, pip's direct_url.json, and Meson's install plan.
#include <charconv>
#include <unordered_map>

#include "bundles.hpp"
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

Package describe_conda(const Json& record) {
  Package package{text_of(member(record, "name")), text_of(member(record, "version")), Manager::conda};
  for (const Json& entry : items_of(member(record, "depends"))) {
    const std::string text = text_of(entry);
    package.requirements.push_back({normal_package_name(text.substr(0, text.find_first_of(" <>=!")))});
  }
  return package;
}

Installed read_conda_record(const source::Tree& tree, const std::string& path) {
  const Json record = source::parse_json(read_metadata(tree, path).data, "the record");
  Package package = describe_conda(record);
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

/// "cp312-none" for a package that depends on "python_abi 3.12.* *_cp312" or on "python >=3.12,<3.13.0a0".
std::string python_tags(const Json& index) {
  if (!member(index, "noarch").is_null()) return "py3-none";
  std::vector<std::string> pins;
  if (text_of(member(index, "name")) == "python") pins.push_back(text_of(member(index, "version")));
  for (const Json& entry : items_of(member(index, "depends"))) {
    const std::string text = text_of(entry);
    if (text.starts_with("python_abi 3.") || matches_pattern("python >=3.*,<3.*", text))
      pins.push_back(text.substr(text.find('3')));
  }
  if (pins.empty() || !pins.front().starts_with("3.")) return "py3-none";
  const std::string minor = pins.front().substr(2, pins.front().find_first_not_of("0123456789", 2) - 2);
  return concat("cp3", minor, "-none");
}

/// The oldest systems are those that conda-forge builds for.
std::string platform_tag(const std::string& subdir) {
  const std::string arch = subdir.ends_with("-64") ? "x86_64" : subdir.substr(subdir.find('-') + 1);
  if (subdir.starts_with("linux-")) return "manylinux_2_17_" + arch;
  if (subdir.starts_with("osx-")) return "macosx_11_0_" + arch;
  if (subdir.starts_with("win-"))
    return subdir == "win-32" ? "win32" : subdir == "win-64" ? "win_amd64" : "win_" + arch;
  return subdir.empty() || subdir == "noarch" ? "any" : "other";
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

void describe_conda_package(std::string_view index, std::string_view paths, Bundle& bundle) {
  const Json record = source::parse_json(index, "info/index.json");
  Package package = describe_conda(record);
  if (package.name.empty()) fail("info/index.json gives no name");
  const Json listing = Json::parse(paths, nullptr, false);
  for (const Json& entry : items_of(member(listing, "paths"))) {
    package.files.push_back({text_of(member(entry, "_path")), record_hash("sha256", text_of(member(entry, "sha256")))});
  }
  package.archive = std::move(bundle.package.archive);
  bundle.package = std::move(package);
  const std::string tag = concat(python_tags(record), '-', platform_tag(text_of(member(record, "subdir"))));
  bundle.tags = {parse_tag(tag).value_or(Tag{})};
}

std::vector<PlannedFile> parse_install_plan(std::string_view text) {
  const Json plan = source::parse_json(text, "Meson's install plan");
  std::vector<PlannedFile> files;
  for (const Json& section : plan) {
    for (const auto& entry : section.items()) {
      const std::string destination = text_of(member(entry.value(), "destination"));
      for (const std::string_view site : {"{py_platlib}", "{py_purelib}"}) {
        if (is_within(destination, site)) files.push_back({entry.key(), std::string(relative_to(destination, site))});
      }
    }
  }
  return files;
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
