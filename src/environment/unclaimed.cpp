#include "unclaimed.hpp"

#include "linkclash/base/path.hpp"
#include "module_path.hpp"

namespace linkclash::environment {
namespace {

std::vector<std::string> searched_folders(const std::vector<Outline>& pythons) {
  std::vector<std::string> folders;
  for (const Outline& outline : pythons) {
    Environment scratch{.tree = outline.tree};
    Interpreter python = outline.python.value_or(Interpreter{});
    set_module_path(outline, scratch, python);
    // The standard library's folder holds a site folder, which a virtual environment does not search.
    std::erase(python.module_path, python.stdlib);
    folders.insert(folders.end(), python.module_path.begin(), python.module_path.end());
  }
  return folders;
}

}  // namespace

std::vector<std::string> outermost(std::vector<std::string> folders) {
  std::ranges::sort(folders);
  std::vector<std::string> kept;
  for (std::string& folder : folders) {
    const auto holds = [&](const std::string& outer) {
      // A folder of packages may have a prefix's lib/pythonX.Y in it too, as a Lambda layer's does.
      return folder == outer ||
             (is_within(folder, outer) && (is_named_like_site_folder(outer) || !is_named_like_site_folder(folder)));
    };
    if (std::ranges::none_of(kept, holds)) kept.push_back(std::move(folder));
  }
  return kept;
}

std::set<std::string> recorded_files(const source::Tree& tree, const std::vector<std::string>& site_folders) {
  std::set<std::string> paths;
  for (const std::string& folder : site_folders) {
    Inventory inventory;
    read_python_packages(tree, folder, inventory);
    for (Installed& installed : inventory.installed) {
      for (PackageFile& file : installed.package.files) paths.insert(std::move(file.path));
    }
  }
  return paths;
}

std::vector<Outline> unclaimed_in_image(const Outline& image, const std::vector<Outline>& pythons,
                                        const std::vector<std::string>& site_folders, const Options& options) {
  std::vector<std::string> searched = searched_folders(pythons);
  std::vector<Outline> outlines;
  for (const std::string& folder : site_folders) {
    if (has(searched, folder)) continue;
    Outline alone = image;
    const Interpreter& own = alone.python.emplace(python_of_site_folder(*image.tree, folder, image.variables));
    alone.root = own.prefix;
    if (pythons.empty()) searched.insert(searched.end(), own.site_folders.begin(), own.site_folders.end());
    if (!pythons.empty()) {
      const Environment held = python_environment(alone, options);
      const auto is_its_own = [&](const std::string& path) { return is_within(path, folder); };
      if (held.problems.empty() && held.gaps.empty() && std::ranges::none_of(held.binaries, is_its_own)) continue;
      const int minor = held.python.value_or(Interpreter{}).minor;
      const bool is_tied =
          std::ranges::any_of(held.binaries, [](const auto& path) { return contains(path, ".cpython-"); });
      const auto host = std::ranges::find_if(pythons, [&](const Outline& outline) {
        const int offered = outline.python.value_or(Interpreter{}).minor;
        return is_tied ? offered == minor : offered >= minor;
      });
      if (host != pythons.end()) {
        alone = *host;
        Interpreter& python = alone.python.emplace(host->python.value_or(Interpreter{}));
        python.site_folders.insert(python.site_folders.begin(), folder);
      }
    }
    alone.name = concat(image.name, " (", pythons.empty() ? alone.root : folder, ')');
    outlines.push_back(std::move(alone));
  }
  return outlines;
}

}  // namespace linkclash::environment
