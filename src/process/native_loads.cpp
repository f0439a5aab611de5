#include "linkclash/process/native_loads.hpp"

#include <algorithm>
#include <functional>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"

namespace linkclash::process {

NativeLoads::NativeLoads(const loader::Catalog& catalog, std::span<const ruleset::LibraryHint> hints)
    : catalog_(catalog), hints_(hints) {
  for (const loader::File* file : catalog.files()) names_.insert(stable_file_name(file->path));
}

std::vector<binary::LibraryLoad> NativeLoads::read(const loader::File& file) const {
  static const Name interpreter("Py_Initialize");
  if (!file.in_target || file.object == nullptr || catalog_.environment().is_standard(file.path)) return {};
  if (file.object->defines(interpreter)) return {};
  std::vector<binary::LibraryLoad> loads = binary::library_loads(*file.object);
  if (!has(loads, "", &binary::LibraryLoad::name) || !binary::is_module(*file.object, file.path)) return loads;
  // A module that computes a path as it starts, and spells the name of a library beside it, has added its own folder.
  for (const loader::File* other : catalog_.files()) {
    const std::string_view name = base_name(other->path);
    if (dir_name(other->path) == dir_name(file.path) && !binary::is_module(*other->object, other->path) &&
        !has(file.object->header().needs, Name(name), &binary::Need::name) && binary::names_at_load(*file.object, name))
      loads.push_back({.name = other->path, .at_load = true});
  }
  return loads;
}

void NativeLoads::read_all() const {
  const std::span<const loader::File* const> files = catalog_.files();
  std::vector<std::vector<binary::LibraryLoad>> found(files.size());
  parallel_for(files.size(), [&](std::size_t index) { found[index] = read(*files[index]); });
  for (std::size_t index = 0; index < files.size(); ++index) loads_.emplace(files[index], std::move(found[index]));
}

std::span<const binary::LibraryLoad> NativeLoads::of(const loader::File& file) const {
  const auto [known, is_new] = loads_.try_emplace(&file);
  if (is_new) known->second = read(file);
  return known->second;
}

std::span<const ruleset::LibraryHint* const> NativeLoads::hints_for(const loader::File& file) const {
  const auto [known, is_new] = hinted_.try_emplace(&file);
  if (!is_new || file.object == nullptr) return known->second;
  const auto is_exported = [&](const std::string& name) { return file.object->defines(Name(name)); };
  for (const ruleset::LibraryHint& hint : hints_) {
    if (matches_pattern(hint.library, base_name(file.path)) && std::ranges::all_of(hint.exports, is_exported))
      known->second.push_back(&hint);
  }
  return known->second;
}

std::span<const loader::File* const> NativeLoads::plug_ins_of(const loader::File& host) const {
  const auto [known, is_new] = plug_ins_.try_emplace(&host);
  if (!is_new || host.package == nullptr) return known->second;
  const auto links = [](const loader::File* user, const loader::File* library) {
    return has(user->object->header().needs, Name(base_name(library->path)), &binary::Need::name);
  };
  std::vector<const loader::File*>& found = known->second;
  for (const loader::File* file : catalog_.files()) {
    const auto links_it = [&](const loader::File* user) { return links(user, file); };
    if (file->package == host.package && links(file, &host) && !binary::is_module(*file->object, file->path) &&
        std::ranges::none_of(catalog_.files(), links_it))
      found.push_back(file);
  }
  if (const auto& python = catalog_.environment().python) {
    const auto is_for_this = [&](const loader::File* file) {
      return matches_any({concat("*3.", python->minor, ".*"), concat("*3", python->minor, ".*")},
                         base_name(file->path));
    };
    if (std::ranges::any_of(found, is_for_this)) std::erase_if(found, std::not_fn(is_for_this));
  }
  return found;
}

bool NativeLoads::is_in_target(std::string_view name) const { return names_.contains(stable_file_name(name)); }

}  // namespace linkclash::process
