#include "file_list.hpp"
#include "files.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "packages.hpp"

namespace linkclash::environment {
namespace {

std::vector<std::string_view> paragraphs(std::string_view text) {
  std::vector<std::string_view> found;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find("\n\n"), text.size());
    if (end > 0) found.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return found;
}

Package describe_deb(std::string_view paragraph) {
  return {field_value(paragraph, "Package"), field_value(paragraph, "Version"), Manager::dpkg};
}

Installed read_deb(const source::Tree& tree, std::string_view paragraph) {
  const std::string status = field_value(paragraph, "Status");
  if (status.ends_with(" config-files") || status.ends_with(" not-installed")) return {};
  Package package = describe_deb(paragraph);
  const std::string stem = "/var/lib/dpkg/info/" + package.name;
  std::string list = optional_text(tree, stem + ".list");
  if (list.empty()) list = optional_text(tree, concat(stem, ':', field_value(paragraph, "Architecture"), ".list"));
  FileList files(tree, package);
  for (const std::string_view line : split_lines(list)) files.add(line);
  return {std::move(package)};
}

/// Distroless images keep one status file for each package, and its files' checksums beside it.
Installed read_distroless_deb(const source::Tree& tree, const std::string& path) {
  Package package = describe_deb(optional_text(tree, path));
  const std::string sums = optional_text(tree, path + ".md5sums");
  FileList files(tree, package);
  for (const std::string_view line : split_lines(sums)) {
    files.add(normal_path(concat('/', trim(line.substr(std::min(line.find(' '), line.size()))))));
  }
  return {std::move(package)};
}

Installed read_apk(const source::Tree& tree, std::string_view paragraph) {
  Package package{.manager = Manager::apk};
  FileList files(tree, package);
  std::string folder = "/";
  for (const std::string_view line : split_lines(paragraph)) {
    if (line.starts_with("P:")) package.name = line.substr(2);
    if (line.starts_with("V:")) package.version = line.substr(2);
    if (line.starts_with("F:")) folder = join_path("/", line.substr(2));
    if (line.starts_with("R:")) files.add(join_path(folder, line.substr(2)));
  }
  return {std::move(package)};
}

void read_database(const source::Tree& tree, std::string_view path,
                   Installed (*read)(const source::Tree&, std::string_view), Inventory& inventory) {
  Blob text;
  try {
    text = read_metadata(tree, path);
  } catch (const Error& error) {
    inventory.problems.push_back({tree.display(path), error.what()});
  }
  const std::vector<std::string_view> entries = paragraphs(text.data);
  std::vector<Installed> packages(entries.size());
  parallel_for(entries.size(), [&](std::size_t index) { packages[index] = read(tree, entries[index]); });
  for (Installed& installed : packages) {
    if (!installed.package.name.empty()) inventory.installed.push_back(std::move(installed));
  }
}

}  // namespace

void read_system_packages(const source::Tree& tree, Inventory& inventory) {
  read_database(tree, "/var/lib/dpkg/status", read_deb, inventory);
  read_database(tree, "/lib/apk/db/installed", read_apk, inventory);
  read_rpm_packages(tree, inventory);
  constexpr std::string_view distroless = "/var/lib/dpkg/status.d";
  std::vector<std::string> paths;
  for (const std::string& name : names_in(tree, distroless)) {
    if (!name.ends_with(".md5sums")) paths.push_back(join_path(distroless, name));
  }
  inventory.read_each(tree, paths, read_distroless_deb);
}

}  // namespace linkclash::environment
