#include "model.hpp"

#include <set>

#include "linkclash/base/path.hpp"
#include "linkclash/loader/platform_libraries.hpp"
#include "state.hpp"

namespace linkclash::loader {
namespace {

/// A second look in a folder finds nothing new.
Folders without_repeats(Folders folders) {
  if (folders.size() < 2) return folders;
  std::set<std::string_view> seen;
  std::erase_if(folders, [&](const Folder* folder) { return !seen.insert(folder->path).second; });
  return folders;
}

}  // namespace

FileTable& Model::files() const { return catalog_.files; }

SymbolIndex& Model::symbols() const { return catalog_.symbols; }

std::string_view Model::variable(const std::string& name) const {
  const auto& variables = files().environment().variables;
  const auto found = variables.find(name);
  return found == variables.end() ? std::string_view() : found->second;
}

std::string Model::absolute(std::string_view path) const {
  if (path.starts_with('/')) return std::string(path);
  const environment::Environment& environment = files().environment();
  const std::string& base = environment.working_folder.empty() ? environment.root : environment.working_folder;
  return join_path(base.empty() ? "/" : base, path);
}

void Model::look_for_system(bool has_c_library) {
  const environment::Environment& environment = files().environment();
  // An image is all that its programs will have, even one built from scratch with no C library.
  const bool is_native = platform_.loader == catalog_.platform.loader && platform_.arch == catalog_.platform.arch;
  const bool is_image = !environment.on_host && is_native && platform_.loader != LoaderKind::dyld;
  sees_system_ = environment.has_system && (has_c_library || is_image);
}

const Folder* Model::folder(std::string_view path) {
  const auto [place, is_new] = folders_.try_emplace(absolute(path));
  const std::string& written = place->first;
  Folder& entry = place->second;
  if (!is_new) return &entry;
  const std::optional<std::string> real = files().tree().real_path(written);
  if (real && *real != written) return &(entry = *folder(*real));
  entry.exists = real.has_value();
  entry.path = entry.exists ? written : normal_path(written);
  if (entry.exists) entry.subfolders = capability_subfolders(entry.path);
  return &entry;
}

Folders Model::folders(const std::vector<std::string>& paths) {
  Folders result;
  for (const std::string& path : paths) result.push_back(folder(path));
  return result;
}

Site& Model::add_site(const File& file, std::string path, const Site* program) {
  Site& site = sites_.emplace_back();
  site.file = &file;
  site.path = std::move(path);
  site.program = program != nullptr ? program : &site;
  if (file.object != nullptr) {
    site.run_path = without_repeats(run_path(site));
    site.needs.resize(file.object->header().needs.size());
  }
  return site;
}

Site& Model::site_of_program(const File* program) {
  if (program == nullptr) {
    program = &files().assume(files().environment().python ? unseen_python : unseen_host, Presence::platform);
  }
  Site*& site = programs_[program];
  if (site == nullptr) site = &add_site(*program, program->path, nullptr);
  return *site;
}

Site& Model::site_of(Found& found, const Site& requester, bool opened) {
  if (found.site == nullptr) {
    found.site = &add_site(*found.file, found.path, requester.program);
    found.site->parent = opened ? nullptr : &requester;
    found.site->caller = opened ? &requester : requester.caller;
  }
  return *found.site;
}

Found& Model::find_need(Site& requester, std::size_t position) {
  std::optional<Found>& found = requester.needs[position];
  if (!found) found = search(requester, requester.file->object->header().needs[position].name, false);
  return *found;
}

Found& Model::find_opened(Site& caller, Name name) {
  const auto known = caller.opened.find(name);
  return known != caller.opened.end() ? known->second : caller.opened[name] = search(caller, name, true);
}

Found* Model::stand_in(const File& requester, Name name) {
  if (sees_system() || requester.package == nullptr || !requester.package->archive.ends_with(".whl")) return nullptr;
  const auto [place, is_new] = stand_ins_.try_emplace(name);
  const auto is_namesake = [&](const File* file) {
    return base_name(file->path) == base_name(name) || file->object->header().soname == name;
  };
  if (is_new && std::ranges::none_of(files().target(), is_namesake)) {
    place->second = {.file = &files().assume(name, Presence::outside), .path = name.str(), .how = FoundBy::assumption};
  }
  return place->second.file != nullptr ? &place->second : nullptr;
}

bool Model::assume_provided(Search& search, std::string_view name) const {
  const std::string_view leaf = base_name(name);
  // An interpreter that was not seen may bring its own library.
  const auto& python = files().environment().python;
  const bool is_pythons =
      python && python->executable.empty() && sees_system_ && matches_pattern("libpython3*.so*", leaf);
  if (!is_pythons && !is_gpu_driver(leaf) && !matches_any(catalog_.provided, leaf) &&
      !matches_any(catalog_.provided, name)) {
    return false;
  }
  search.assume(files().assume(leaf, Presence::provided));
  return true;
}

Scope& Model::scope_of(const Map& map, const std::vector<Index>& first, const std::vector<Index>& second) {
  std::vector<const File*> listed;
  listed.reserve(first.size() + second.size());
  for (const Index index : first) listed.push_back(&map.file(index));
  for (const Index index : second) listed.push_back(&map.file(index));
  std::u32string key(listed.size(), 0);
  std::transform(listed.begin(), listed.end(), key.begin(), [](const File* file) { return file->id; });
  return scopes_.try_emplace(std::move(key), listed).first->second;
}

bool binds_lazily(const Group& group, const File& file, const binary::Symbol& reference) {
  return group.flags.lazy && reference.uses == binary::call && !file.object->header().binds_now;
}

Failure unloadable(Index at, std::string clause, std::string complaint) {
  return {.kind = Failure::Kind::unloadable, .at = at, .detail = std::move(clause), .complaint = std::move(complaint)};
}

bool is_relocated_by_loader(const binary::Header& header) {
  return header.kind != binary::ObjectKind::executable || !header.interpreter.empty();
}

Failures Model::missing_symbols(const Map& map, const Group& group) {
  Failures failures;
  for (const Index index : group.order) {
    const File& file = map.file(index);
    if (file.object == nullptr) continue;
    std::vector<Name> names;
    for (const binary::Symbol* reference : unresolved(map, index)) {
      if (!binds_lazily(group, file, *reference)) names.push_back(reference->name);
    }
    if (!names.empty()) failures.push_back({.kind = Failure::Kind::missing_symbol, .at = index, .symbols = names});
  }
  return failures;
}

}  // namespace linkclash::loader
