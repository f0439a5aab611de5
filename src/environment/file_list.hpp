// The files of a system's package that a process can load.
#pragma once

#include "linkclash/base/path.hpp"
#include "linkclash/environment/environment.hpp"
#include "linkclash/source/file_names.hpp"

namespace linkclash::environment {

/// Lists the files of one package by their real paths: dpkg says /lib where /usr/lib holds the file.
class FileList {
 public:
  FileList(const source::Tree& tree, Package& package) : tree_(tree), package_(package) {}

  void add(std::string_view path) {
    const bool is_module = path.ends_with(".py") && contains(path, "-packages/");
    const bool is_metadata = path.ends_with("/PKG-INFO");
    if (!path.starts_with('/') || !(is_module || is_metadata || source::may_be_binary(path))) return;
    if (matches_any(documents(), path)) return;
    if (dir_name(path) != folder_) {
      folder_ = dir_name(path);
      real_folder_ = tree_.real_path(folder_).value_or(folder_);
    }
    package_.files.push_back({join_path(real_folder_, base_name(path))});
  }

 private:
  static const std::vector<std::string>& documents() {
    static const std::vector<std::string> patterns = {"/usr/include/*", "/usr/share/doc/*", "/usr/share/man/*",
                                                      "/usr/share/locale/*", "/usr/share/zoneinfo/*"};
    return patterns;
  }

  const source::Tree& tree_;
  Package& package_;
  std::string folder_;
  std::string real_folder_;
};

}  // namespace linkclash::environment
