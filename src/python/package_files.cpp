#include "package_files.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/python_module.hpp"

namespace linkclash::python {
namespace {

bool is_for_testing(std::string_view name) {
  if (!contains(name, "test") && !contains(name, "__main__")) return false;
  return std::ranges::any_of(split(name, '.'), [](std::string_view part) {
    if (part.starts_with('_') && (part.ends_with("test") || part.starts_with("_test"))) return true;
    return part == "test" || part == "tests" || part == "conftest" || part == "__main__" || part.starts_with("test_") ||
           part.ends_with("_test") || part.ends_with("_tests") || part.ends_with("_testing");
  });
}

bool is_library(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.ends_with(".so") || name.ends_with(".dylib") || contains(name, ".so.") || name.ends_with(".dll") ||
         name.ends_with(".pyd");
}

void classify(const std::string& path, const Finder& finder, PackageFiles& files) {
  const bool is_source = path.ends_with(".py");
  // The package that is Python itself counts by its extension modules alone.
  if (is_source ? finder.in_stdlib(path) : !is_library(path)) return;
  std::string name = finder.module_name(path);
  if (is_for_testing(name) || name == "setup") return;
  if (!name.empty()) {
    (is_source ? files.sources : files.extensions).push_back({std::move(name), path});
  } else if (!is_source) {
    files.libraries.push_back(path);
  }
}

/// A tool that freezes applications ships Python's own extension modules, in a folder that is no package.
void drop_spare_standard_modules(const Installation& target, std::vector<ModuleFile>& extensions) {
  std::set<std::string_view> folders;
  for (const ModuleFile& file : extensions) {
    const std::string_view parent = parent_name(file.name);
    if (!parent.empty() && is_standard_module(leaf_name(file.name), target.python().minor, true) &&
        target.finder.locate(top_name(parent)).kind == Module::Kind::namespace_package &&
        target.finder.locate(parent).kind == Module::Kind::namespace_package)
      folders.insert(dir_name(file.path));
  }
  std::erase_if(extensions, [&](const ModuleFile& file) { return folders.contains(dir_name(file.path)); });
}

/// A library may be named like an extension module, and be opened with ctypes.
void separate_libraries(const Installation& target, PackageFiles& files) {
  parallel_for(files.extensions.size(), [&](std::size_t index) {
    ModuleFile& file = files.extensions[index];
    const std::string_view leaf = leaf_name(file.name);
    const binary::Object* object = target.files.object(file.path);
    const bool is_readable = object != nullptr && !object->symbols().empty();
    const bool is_module =
        is_readable ? binary::defines_module(*object, leaf) : base_name(file.path) != concat(leaf, ".so");
    if (!is_module) file.name.clear();
  });
  for (const ModuleFile& file : files.extensions) {
    if (file.name.empty()) files.libraries.push_back(file.path);
  }
  std::erase_if(files.extensions, [](const ModuleFile& file) { return file.name.empty(); });
}

}  // namespace

bool is_public(std::string_view module) { return !module.starts_with('_') && !contains(module, "._"); }

std::vector<std::string> PackageFiles::top_modules(const Finder& finder) const {
  std::set<std::string_view> namespaces;
  std::set<std::string_view> tops;
  for (const auto* files : {&sources, &extensions}) {
    for (const ModuleFile& file : *files) {
      const std::string_view name = file.name;
      std::size_t end = name.find('.');
      for (; end != std::string_view::npos && !tops.contains(name.substr(0, end)); end = name.find('.', end + 1)) {
        const std::string_view outer = name.substr(0, end);
        if (!namespaces.contains(outer) && finder.locate(outer).kind != Module::Kind::namespace_package) break;
        namespaces.insert(outer);
      }
      tops.insert(name.substr(0, end));
    }
  }
  if (std::ranges::any_of(tops, is_public)) std::erase_if(tops, std::not_fn(is_public));
  return {tops.begin(), tops.end()};
}

PackageFiles files_of(const environment::Package& package, const Installation& target) {
  PackageFiles files;
  for (const environment::PackageFile& file : package.files) classify(file.path, target.finder, files);
  drop_spare_standard_modules(target, files.extensions);
  separate_libraries(target, files);
  return files;
}

}  // namespace linkclash::python
