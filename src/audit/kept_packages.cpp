#include "kept_packages.hpp"

#include <algorithm>
#include <filesystem>

#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::audit {

bool is_direct(const environment::Package& package) {
  return !package.archive.empty() || std::ranges::any_of(package.files, [](const environment::PackageFile& file) {
    return file.path.ends_with(".dist-info/direct_url.json");
  });
}

void copy_package(const environment::Environment& environment, const environment::Package& package,
                  const manifest::Installation& into) {
  namespace fs = std::filesystem;
  const environment::Interpreter& python = environment.python.value();
  for (const environment::PackageFile& file : package.files) {
    // RECORD is untrusted, and no path of it may lead out of the scratch folder.
    const std::string path = normal_path(file.path);
    const auto folder =
        std::ranges::find_if(python.site_folders, [&](const std::string& each) { return is_within(path, each); });
    const bool is_in_site = folder != python.site_folders.end();
    if ((!is_in_site && !is_within(path, python.prefix)) || !environment.tree->is_file(path)) continue;
    const fs::path copy =
        concat(is_in_site ? into.site : into.prefix, '/', relative_to(path, is_in_site ? *folder : python.prefix));
    fs::create_directories(copy.parent_path());
    fs::remove(copy);  // It may be a link, to the interpreter or into uv's cache.
    write_host_file(copy, environment.tree->read(path).data);
  }
}

}  // namespace linkclash::audit
