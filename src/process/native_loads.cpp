#include "linkclash/process/native_loads.hpp"

#include <algorithm>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::process {

NativeLoads::NativeLoads(const loader::Catalog& catalog, std::span<const ruleset::LibraryHint> hints)
    : catalog_(catalog), hints_(hints) {
  for (const loader::File* file : catalog.files()) names_.insert(stable_file_name(file->path));
}

std::vector<binary::LibraryLoad> NativeLoads::read(const loader::File& file) const {
  static const Name interpreter("Py_Initialize");
  if (!file.in_target || file.object == nullptr || catalog_.environment().is_standard(file.path)) return {};
  return file.object->defines(interpreter) ? std::vector<binary::LibraryLoad>() : binary::library_loads(*file.object);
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
  const auto is_exported = [&](const std::string& name) { return file.object->defines(Name(name)); };
  for (const ruleset::LibraryHint& hint : is_new&& file.object != nullptr ? hints_ : hints_.first(0)) {
    if (matches_pattern(hint.library, base_name(file.path)) && std::ranges::all_of(hint.exports, is_exported))
      known->second.push_back(&hint);
  }
  return known->second;
}

bool NativeLoads::is_in_target(std::string_view name) const { return names_.contains(stable_file_name(name)); }

}  // namespace linkclash::process
