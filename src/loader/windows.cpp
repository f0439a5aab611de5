// Windows' loader, after Microsoft's "Dynamic-link library search order" and CPython's dynload_win.c.
//
// An import names its library, so nothing is interposed. But a loaded module answers for its base name, in any letter
// case and from any folder. Python opens modules, and ctypes libraries, with LOAD_LIBRARY_SEARCH_DEFAULT_DIRS and
// LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, which leave PATH out.
#include <algorithm>
#include <map>
#include <set>

#include "linkclash/base/path.hpp"
#include "state.hpp"
#include "windows_system.hpp"

namespace linkclash::loader {
namespace {

constexpr int most_forwarders = 16;  // A longer chain is a loop.

class Windows final : public Model {
 public:
  Windows(Catalog::State& catalog, const Platform& target) : Model(catalog, target) {
    assume_system();
    const auto& python = files().environment().python;
    if (!python) return;
    // conda's Python is patched to add this folder as it starts.
    for (const std::string& prefix : {python->prefix, python->base_prefix}) {
      const bool is_condas = files().tree().is_directory(join_path(prefix, "conda-meta")) ||
                             files().tree().is_file(join_path(prefix, "LICENSE_PYTHON.txt"));
      if (!prefix.empty() && is_condas) add_once(start_folders_, folder(join_path(prefix, "Library/bin")));
    }
  }

  [[nodiscard]] std::vector<std::string> base_libraries() const override {
    return {"kernel32.dll", "vcruntime140.dll"};
  }
  [[nodiscard]] std::vector<std::string> preloads() const override { return {}; }
  [[nodiscard]] bool reuses_by_name(std::string_view request) const override { return !contains(request, "/"); }
  [[nodiscard]] bool loads_depth_first() const override { return true; }

  [[nodiscard]] std::pair<Name, Name> names(const File& file, Name /*request*/) const override {
    return {Name(lower(base_name(file.path))), {}};
  }

  Site& opener(const Map& map, Site& caller, OpenFlags flags) override {
    const auto& python = files().environment().python;
    // Before 3.8, Python used the old search too.
    const bool searches_path =
        flags.searches_path || (python && python->major == 3 && python->minor != 0 && python->minor < 8);
    std::string key = searches_path ? concat("path ", map.path) : "";
    if (!searches_path) {
      for (const Name added : map.added_folders) key += concat(added, '\n');
    }
    const auto [known, is_new] = openers_.try_emplace({caller.program, key});
    Site& site = known->second;
    if (!is_new) return site;
    site = {.file = caller.program->file, .path = caller.program->path, .program = caller.program};
    if (searches_path) {
      site.run_path = path_folders(map.path.empty() ? variable("PATH") : map.path.view());
      path_openers_.insert(&site);
      return site;
    }
    site.run_path = start_folders_;
    // The last folder to be added is searched first.
    for (const Name added : map.added_folders) site.run_path.insert(site.run_path.begin(), folder(added));
    return site;
  }

  Failures link(Map& map, Group& group) override {
    group.flags.lazy = false;
    return missing_symbols(map, group);
  }

  void publish(Map& /*map*/, Index /*root*/, OpenFlags /*flags*/) const override {}
  [[nodiscard]] bool is_global(const Map& /*map*/, Index /*index*/) const override { return false; }
  std::vector<Binding> contested(const Map& /*map*/, Index /*from*/) override { return {}; }

  Binding bind(const Map& map, Index from, const binary::Symbol& reference) override {
    if (reference.defined) return {&reference, from, &reference};
    const binary::Symbol* link = &reference;
    Name name = reference.name;
    for (int forwarded = 0; forwarded <= most_forwarders; ++forwarded) {
      const std::vector<Resolution>& needs = map.node(from).needs;
      const auto position = static_cast<std::size_t>(link->ordinal - 1);
      if (position >= needs.size() || needs[position].index == none) break;
      from = needs[position].index;
      const binary::Object* library = needs[position].file->object;
      if (library == nullptr) return {&reference, from};
      const std::vector<const binary::Symbol*> found = library->definitions(name);
      if (found.empty()) break;
      link = found.front();
      if (!link->reexported) return {&reference, from, link};
      name = library->reexport_name(*link);
    }
    return {&reference};
  }

 private:
  using Listings = std::map<std::string, std::unordered_map<std::string, std::string>>;

  Folders run_path(const Site& /*site*/) override { return {}; }

  References unresolved(const Map& map, Index from) override {
    const Node& node = map.node(from);
    std::vector<const File*> key = {node.file};
    for (const Resolution& need : node.needs) {
      key.push_back(need.file);
      if (need.index == none) continue;
      // Those are where its forwarders may lead.
      for (const Resolution& next : map.node(need.index).needs) key.push_back(next.file);
    }
    const auto [known, is_new] = unresolved_.try_emplace(std::move(key));
    if (!is_new) return known->second;
    for (const binary::Symbol& symbol : node.file->object->symbols()) {
      if (!symbol.defined && symbol.linkage != binary::Linkage::weak && bind(map, from, symbol).to == none)
        known->second.push_back(&symbol);
    }
    return known->second;
  }

  Folders path_folders(std::string_view path) {
    Folders result = start_folders_;
    for (const std::string& entry : words(path, ";")) {
      if (entry.starts_with('/')) result.push_back(folder(replace_all(entry, "\\", "/")));
    }
    return result;
  }

  /// A folder's names, by their lower case.
  const Listings::value_type& listing_of(const std::string& path) {
    const auto [listing, is_new] = listings_.try_emplace(path);
    if (!is_new) return *listing;
    try {
      for (source::DirectoryEntry& entry : files().tree().list(path))
        listing->second.emplace(lower(entry.name), std::move(entry.name));
    } catch (const Error&) {
      listing->second.clear();  // The walk has reported it.
    }
    return *listing;
  }

  bool try_in(Search& search, const std::string& path, std::string_view name, FoundBy how) {
    const auto& [place, names] = listing_of(path);
    search.note_place(place);
    const auto found = names.find(std::string(name));
    return found != names.end() && search.try_file(join_path(path, found->second), how);
  }

  bool try_each(Search& search, const Folders& folders, std::string_view name, FoundBy how) {
    return std::ranges::any_of(folders, [&](const Folder* each) { return try_in(search, each->path, name, how); });
  }

  bool try_system(Search& search, std::string_view name, const Site& program) {
    // An interpreter that was not seen brings its own library.
    const bool is_pythons = program.file->object == nullptr && matches_pattern("python3*.dll", name);
    if (is_in_system32(name) || is_pythons) {
      search.assume(files().assume(name, Presence::platform));
    } else if (is_installed_into_system32(name)) {
      search.assume(files().assume(name, Presence::provided));
    }
    return search.succeeded();
  }

  /// A manifest sends a name to a private assembly, which is a folder beside the file, whatever is loaded already.
  bool try_assemblies(Search& search, std::string_view name, const Site& requester) {
    if (requester.file->object == nullptr) return false;
    return std::ranges::any_of(requester.file->object->header().assemblies, [&](const std::string& assembly) {
      const std::string path = join_path(dir_name(requester.path), assembly);
      return !contains(assembly, "/") && files().tree().is_file(join_path(path, assembly + ".manifest")) &&
             try_in(search, path, name, FoundBy::own_folder);
    });
  }

  void search_by_name(Search& search, std::string_view name, const Site& requester, bool opened) {
    const Site* root = &requester;
    while (root->parent != nullptr) root = root->parent;
    const Site* caller = opened ? &requester : root->caller;
    const Site& program = *requester.program;
    const bool searches_path = caller == nullptr || path_openers_.contains(caller);
    const Folders listed = caller != nullptr ? caller->run_path : path_folders(variable("PATH"));
    if (is_known_dll(name) && try_system(search, name, program)) return;
    if (!opened && try_in(search, std::string(dir_name(root->path)), name,
                          caller != nullptr ? FoundBy::own_folder : FoundBy::application_folder))
      return;
    if (program.file->object != nullptr &&
        try_in(search, std::string(dir_name(program.path)), name, FoundBy::application_folder))
      return;
    if (!searches_path && try_each(search, listed, name, FoundBy::added_folder)) return;
    if (try_system(search, name, program) || (searches_path && try_each(search, listed, name, FoundBy::library_path)))
      return;
    assume_provided(search, name);
  }

  Found search(const Site& requester, std::string_view request, bool opened) override {
    std::string name = lower(base_name(request));
    if (!contains(name, ".")) name += ".dll";
    Search search(files(), platform(), Search::OnRefusal::skip_other_architectures, request);
    const auto is_delayed = [&](const binary::Need& need) {
      return need.weak && !need.reexport && need.name.view() == request;
    };
    if (!contains(request, "/") && try_assemblies(search, name, requester)) {
      Found found = search.finish();
      found.is_redirected = true;
      return found;
    }
    if (contains(request, "/")) {
      try_in(search, folder(dir_name(request))->path, name, FoundBy::path);
    } else if (opened || std::ranges::none_of(requester.file->object->header().needs, is_delayed)) {
      search_by_name(search, name, requester, opened);
    }
    Found found = search.finish();
    if (!contains(request, "/")) found.candidates = {Name(name)};
    return found;
  }

  Folders start_folders_;
  std::map<std::pair<const Site*, std::string>, Site> openers_;
  std::set<const Site*> path_openers_;
  std::map<std::vector<const File*>, std::vector<const binary::Symbol*>> unresolved_;
  Listings listings_;
};

}  // namespace

std::unique_ptr<Model> make_windows_model(Catalog::State& catalog, const Platform& platform) {
  return std::make_unique<Windows>(catalog, platform);
}

}  // namespace linkclash::loader
