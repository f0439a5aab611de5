#include "files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/environment/tags.hpp"
#include "packages.hpp"

namespace linkclash::environment {
namespace {

std::string installed_path(std::string_view folder, std::string_view relative) {
  std::string path = join_path(folder, relative);
  if (contains(path, "/.") || contains(path, "//")) path = normal_path(path);
  return path;
}

/// Removes one CSV field, and its comma, from the front of a line.
std::string take_field(std::string_view& line) {
  std::string field;
  while (line.starts_with('"')) {
    const std::size_t close = std::min(line.find('"', 1), line.size());
    field += line.substr(1, close - 1);
    line.remove_prefix(std::min(close + 1, line.size()));
    if (line.starts_with('"')) field += '"';
  }
  const std::size_t comma = std::min(line.find(','), line.size());
  field += line.substr(0, comma);
  line.remove_prefix(std::min(comma + 1, line.size()));
  return field;
}

Requirement parse_requirement(std::string_view text) {
  const std::size_t marker = std::min(text.find(';'), text.size());
  return {normal_package_name(text.substr(0, text.find_first_of(" \t;([<>=!~@"))),
          contains(text.substr(marker), "extra"), std::string(text)};
}

/// The name and version in the folder's name serve when the metadata lacks them.
Installed describe(const source::Tree& tree, std::string_view folder, std::string metadata) {
  const Blob text = read_metadata(tree, metadata);
  const std::string_view folder_name = base_name(folder);
  const std::vector<std::string_view> parts = split(folder_name.substr(0, folder_name.rfind('.')), '-');
  Package package{field_value(text.data, "Name"), field_value(text.data, "Version")};
  if (package.name.empty()) package.name = parts[0];
  if (package.version.empty() && parts.size() > 1) package.version = parts[1];
  package.requirements = declared_requirements(text.data);
  return {std::move(package), std::move(metadata)};
}

void own_top_level(const source::Tree& tree, const std::string& folder, Installed& installed) {
  std::string names(read_metadata(tree, folder + "/top_level.txt").data);
  if (names.empty()) names = replace_all(normal_package_name(installed.package.name), "-", "_");
  for (const std::string_view name : split_lines(names)) {
    if (trim(name).empty() || contains(name, "/") || contains(name, ".")) continue;
    std::string module = real_folder(tree, join_path(dir_name(folder), trim(name)));
    if (!module.empty()) installed.folders.push_back(std::move(module));
  }
}

Installed read_dist_info(const source::Tree& tree, const std::string& folder) {
  Installed installed = describe(tree, folder, folder + "/METADATA");
  Package& package = installed.package;
  package.files = parse_record(read_metadata(tree, folder + "/RECORD").data, dir_name(folder));
  package.tags = declared_tags(read_metadata(tree, folder + "/WHEEL").data);
  if (package.files.empty()) own_top_level(tree, folder, installed);
  const std::string checkout = editable_folder(read_metadata(tree, folder + "/direct_url.json").data);
  if (std::string real = real_folder(tree, checkout); !real.empty()) {
    installed.folders.push_back(std::move(real));
  } else {
    installed.lost_source = checkout;
  }
  return installed;
}

Installed read_egg_info(const source::Tree& tree, const std::string& folder) {
  Installed installed = describe(tree, folder, tree.is_file(folder) ? folder : folder + "/PKG-INFO");
  Package& package = installed.package;
  const Blob files = read_metadata(tree, folder + "/installed-files.txt");
  for (const std::string_view line : split_lines(files.data)) {
    if (!line.empty()) package.files.push_back({installed_path(folder, line)});
  }
  if (package.files.empty()) own_top_level(tree, folder, installed);
  const std::string requirements = optional_text(tree, folder + "/requires.txt");
  bool for_extra = false;
  for (const std::string_view line : split_lines(requirements)) {
    if (line.starts_with('[')) {
      for_extra = !line.starts_with("[:");
    } else if (!trim(line).empty()) {
      package.requirements.push_back({parse_requirement(line).name, for_extra});
    }
  }
  return installed;
}

/// `setup.py develop` leaves a file that names the source folder, where the metadata is.
Installed read_egg_link(const source::Tree& tree, const std::string& link) {
  const Blob text = read_metadata(tree, link);
  const std::vector<std::string_view> lines = split_lines(text.data);
  const std::string checkout = lines.empty() ? "" : real_folder(tree, join_path(dir_name(link), trim(lines[0])));
  if (checkout.empty()) return {};
  for (const std::string& name : names_in(tree, checkout)) {
    if (!name.ends_with(".egg-info")) continue;
    Installed installed = read_egg_info(tree, join_path(checkout, name));
    installed.folders = {checkout};
    return installed;
  }
  return {};
}

Installed read_distribution(const source::Tree& tree, const std::string& path) {
  if (path.ends_with(".dist-info")) return read_dist_info(tree, path);
  if (path.ends_with(".egg-info")) return read_egg_info(tree, path);
  if (path.ends_with(".egg-link")) return read_egg_link(tree, path);
  if (!tree.is_directory(path)) return {};
  Installed egg = describe(tree, path, path + "/EGG-INFO/PKG-INFO");
  egg.folders = {path};
  return egg;
}

}  // namespace

std::vector<PackageFile> parse_record(std::string_view text, std::string_view site_folder) {
  std::vector<PackageFile> files;
  for (std::string_view line : split_lines(text)) {
    const std::string relative = take_field(line);
    if (relative.empty() || relative.ends_with(".pyc") || is_apple_double(relative)) continue;
    std::string hash = take_field(line);
    while (hash.ends_with('=')) hash.pop_back();
    files.push_back({installed_path(site_folder, relative), std::move(hash), parse_integer(trim(line)).value_or(-1)});
  }
  return files;
}

std::vector<Requirement> declared_requirements(std::string_view metadata) {
  std::vector<Requirement> requirements;
  for (const std::string& line : field_values(metadata, "Requires-Dist"))
    requirements.push_back(parse_requirement(line));
  return requirements;
}

std::vector<std::string> declared_tags(std::string_view wheel) {
  constexpr std::size_t most = 256;
  std::vector<std::string> tags;
  for (const std::string& line : field_values(wheel, "Tag")) {
    if (tags.size() >= most) break;
    for (const std::string& tag : expand_tags(line)) add_once(tags, tag);
  }
  return tags;
}

std::string record_hash(std::string_view algorithm, std::string_view hexadecimal) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  constexpr std::string_view base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  if (hexadecimal.empty() || hexadecimal.find_first_not_of(hex_digits) != std::string_view::npos) return {};
  std::string hash = concat(algorithm, '=');
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char digit : hexadecimal) {
    bits = (bits << 4) | hex_digits.find(digit);
    count += 4;
    if (count < 6) continue;
    count -= 6;
    hash += base64[(bits >> count) % 64];
  }
  if (count > 0) hash += base64[(bits << (6 - count)) % 64];
  return hash;
}

void read_python_packages(const source::Tree& tree, const std::string& site_folder, Inventory& inventory) {
  static const std::vector<std::string> patterns = {"*.dist-info", "*.egg-info", "*.egg-link", "*.egg"};
  std::vector<std::string> paths;
  for (const std::string& name : names_in(tree, site_folder)) {
    // pip renames what it is about to remove to ~name, and an interrupted run leaves that behind.
    if (!name.starts_with('~') && matches_any(patterns, name)) paths.push_back(join_path(site_folder, name));
  }
  inventory.read_each(tree, paths, read_distribution);
}

}  // namespace linkclash::environment
