// Apple's loader, after dyld's Loader.cpp and DyldProcessConfig.cpp.
//
// An import names the library that it comes from, so copies of a library usually stay apart. Two things cross that
// line: flat lookups take the first image with the name, and weak definitions are coalesced across the process.
#include <array>

#include "linkclash/base/path.hpp"
#include "linkclash/loader/platform_libraries.hpp"
#include "state.hpp"

namespace linkclash::loader {
namespace {

constexpr std::string_view first_sdk_without_fallbacks = "13.0";
// As dyld of macOS 15.4 has them. That of macOS 26 spares all that was built with an SDK before 26.
constexpr std::string_view first_sdk_refusing_duplicate_needs = "15.0";
constexpr std::string_view first_sdk_refusing_duplicate_rpaths = "15.4";

/// dyld turns an SDK's number into a year. That of SDK 0, which GCC writes, underflows to the far future.
bool is_held_to(const binary::Header& header, std::string_view first_sdk) {
  return header.sdk == "0.0" || compare_versions(header.sdk, first_sdk) >= 0;
}

std::optional<std::string> first_repeated(std::vector<std::string> texts) {
  std::ranges::sort(texts);
  const auto twice = std::ranges::adjacent_find(texts);
  return twice != texts.end() ? std::optional(*twice) : std::nullopt;
}

/// System libraries are not on disk, so a search can only be assumed to end at one that is well known.
bool is_known_system_library(std::string_view path) {
  constexpr auto stems = std::to_array<std::string_view>({"libSystem.", "libc++.", "libc++abi.", "libobjc.", "libz.",
                                                          "libbz2.", "libiconv.", "libxml2.", "libsqlite3.", "libcurl.",
                                                          "libexpat.", "libresolv.", "libswift"});
  const auto fits = [&](std::string_view stem) { return base_name(path).starts_with(stem); };
  return is_within(path, "/System/Library") ||
         (is_within(path, "/usr/lib") && std::any_of(stems.begin(), stems.end(), fits));
}

/// "Foo.framework/Versions/A/Foo" of a framework's path; empty for a plain library.
std::string_view framework_part(std::string_view path) {
  const std::size_t suffix = path.rfind(".framework/");
  return suffix == std::string_view::npos ? std::string_view() : path.substr(path.rfind('/', suffix) + 1);
}

bool is_flat(const binary::Header& header, const binary::Symbol& reference) {
  return !header.two_level || reference.ordinal == binary::flat_lookup;
}

bool is_coalesced(const binary::Symbol& reference) {
  return reference.coalesced || reference.ordinal == binary::weak_lookup;
}

class Dyld final : public Model {
 public:
  Dyld(Catalog::State& catalog, const Platform& target) : Model(catalog, target) {
    look_for_system(files().tree().is_file("/usr/lib/dyld"));
  }

  [[nodiscard]] std::vector<std::string> base_libraries() const override { return {"/usr/lib/libSystem.B.dylib"}; }
  [[nodiscard]] std::vector<std::string> preloads() const override {
    return words(variable("DYLD_INSERT_LIBRARIES"), ":");
  }
  [[nodiscard]] bool reuses_by_name(std::string_view request) const override {
    return request.starts_with("@rpath/") || !request.starts_with('@');
  }
  [[nodiscard]] std::pair<Name, Name> names(const File& file, Name /*request*/) const override {
    return {file.object != nullptr ? file.object->header().soname : Name(file.path), {}};
  }
  [[nodiscard]] bool loads_depth_first() const override { return true; }

  Failures link(Map& map, Group& group) override {
    // Only an explicit RTLD_LOCAL hides, and only the image that was named.
    if (group.flags.local && !group.flags.global) map.hidden.push_back(group.first);
    group.hidden = map.hidden;
    group.scope = &scope_of(map, map.closure(group.first));
    Failures failures = repeated_commands(map, group);
    return failures.empty() ? missing_symbols(map, group) : failures;
  }

  void publish(Map& map, Index root, OpenFlags flags) const override {
    if (flags.global || !flags.local) std::erase(map.hidden, root);
  }

  [[nodiscard]] bool is_global(const Map& map, Index index) const override { return !has(map.hidden, index); }

  Binding bind(const Map& map, Index from, const binary::Symbol& reference) override {
    Binding binding = look_up(map, from, reference, map.node(from).group->end());
    if (binding.to == none && binds_lazily(*map.node(from).group, map.file(from), reference)) {
      binding = look_up(map, from, reference, map.size());
    }
    binding.reference = &reference;
    return binding;
  }

  std::vector<Binding> contested(const Map& map, Index from) override {
    const File& file = map.file(from);
    const Index end = map.node(from).group->end();
    std::vector<Binding> bindings;
    for (const binary::Symbol* reference : symbols().ambiguous(file)) {
      if (!is_coalesced(*reference) && !is_flat(file.object->header(), *reference)) continue;
      if (visible_definers(map, from, reference->name, end).size() < 2) continue;
      const Binding binding = bind(map, from, *reference);
      if (binding.to != none && binding.to != from) bindings.push_back(binding);
    }
    return bindings;
  }

 private:
  // Searching.

  struct Candidate {
    std::string path;
    FoundBy how = FoundBy::path;
    const File* owner = nullptr;
  };

  /// Empty when the path is relative to a program that was not seen.
  [[nodiscard]] std::string expand(std::string_view path, const Site& site) const {
    const std::string_view token = path.substr(0, path.find('/'));
    const File* base = token == "@loader_path" ? site.file : token == "@executable_path" ? site.program->file : nullptr;
    if (base == nullptr) return absolute(path);
    return base->object == nullptr ? "" : concat(dir_name(base->path), path.substr(token.size()));
  }

  Folders run_path(const Site& site) override {
    Folders result;
    for (const std::string& entry : site.file->object->header().rpath) {
      if (const std::string path = expand(entry, site); !path.empty()) result.push_back(folder(path));
    }
    return result;
  }

  static void add_rpaths(std::vector<Candidate>& candidates, const Site& requester, std::string_view name) {
    std::vector<const Site*> stack;
    for (const Site* site = &requester; site != nullptr; site = site->parent) stack.push_back(site);
    if (requester.caller != nullptr) add_once(stack, requester.caller);
    add_once(stack, requester.program);
    for (const Site* site : stack) {
      for (const Folder* entry : site->run_path) {
        candidates.push_back({join_path(entry->path, name), FoundBy::rpath, site->file});
      }
    }
  }

  [[nodiscard]] std::vector<Candidate> candidates_for(const Site& requester, std::string_view name, bool opened) const {
    const std::string_view framework = framework_part(name);
    const std::string kind = framework.empty() ? "LIBRARY_PATH" : "FRAMEWORK_PATH";
    std::vector<Candidate> candidates;
    const auto add_folders = [&](std::string_view list, FoundBy how) {
      for (const std::string& entry : words(list, ":")) {
        candidates.push_back({join_path(absolute(entry), framework.empty() ? base_name(name) : framework), how});
      }
    };

    add_folders(variable("DYLD_" + kind), FoundBy::library_path);
    constexpr std::string_view rpath = "@rpath/";
    if (name.starts_with(rpath)) {
      add_rpaths(candidates, requester, name.substr(rpath.size()));
    } else if (std::string path = expand(name, requester); !path.empty()) {
      candidates.push_back({std::move(path)});
    }
    if (!contains(name, "/")) {
      if (opened) add_rpaths(candidates, requester, name);
      add_folders("/usr/lib", FoundBy::default_folder);
    }
    const binary::Object* object = requester.file->object;
    if (const std::string_view fallback = variable("DYLD_FALLBACK_" + kind); !fallback.empty()) {
      add_folders(fallback, FoundBy::library_path);
    } else if (object != nullptr && compare_versions(object->header().sdk, first_sdk_without_fallbacks) < 0) {
      add_folders(framework.empty() ? "/usr/local/lib:/usr/lib" : "/Library/Frameworks", FoundBy::default_folder);
    }
    return candidates;
  }

  /// The file that a candidate is taken to be when nothing real was found, or null.
  [[nodiscard]] const File* assumed_at(const Candidate& candidate, std::string_view name) const {
    const std::string path = normal_path(candidate.path);
    if (candidate.path == name ? is_platform_library(platform(), path) : is_known_system_library(path)) {
      return &files().assume(path, Presence::platform);
    }
    const std::string_view prefix = mac_package_prefix(path);
    if (sees_system() || prefix.empty() || candidate.how == FoundBy::default_folder) return nullptr;
    // A target that is itself installed below such a prefix was seen, and so was what it lacks.
    if (is_within(path, files().environment().root) && files().environment().root != "/") return nullptr;
    // Homebrew links lib/ and opt/NAME/lib/ to one file in its cellar.
    return &files().assume(path, Presence::outside, join_path(prefix, base_name(path)));
  }

  Found search(const Site& requester, std::string_view name, bool opened) override {
    Search search(files(), platform(), Search::OnRefusal::skip, name);
    const std::vector<Candidate> candidates = candidates_for(requester, name, opened);
    std::vector<Name> tried;
    if (opened && !contains(name, "/")) tried.emplace_back(concat("@rpath/", name));
    for (const Candidate& candidate : candidates) {
      tried.emplace_back(candidate.path);
      search.note_place(candidate.path);
      if (search.try_file(candidate.path, candidate.how, candidate.owner)) break;
    }
    for (const Candidate& candidate : candidates) {
      if (search.succeeded()) break;
      if (const File* file = assumed_at(candidate, name)) search.assume(*file);
    }
    if (!search.succeeded()) assume_provided(search, name);
    Found found = search.finish();
    found.candidates = std::move(tried);
    return found;
  }

  // Symbols. The bindings that these functions return lack their reference.

  /// Seeks a name in one image and in what it re-exports.
  Binding exported_by(const Map& map, Index image, Name name) {
    std::vector<std::pair<Index, Name>> pending{{image, name}};
    Binding assumed;
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const auto [index, sought] = pending[next];
      if (index == none) continue;
      const Node& node = map.node(index);
      if (is_opaque(*node.file)) {
        if (assumed.to == none) assumed.to = index;
        continue;
      }
      const binary::Object& object = *node.file->object;
      if (const auto own = symbols().definitions(*node.file, sought); !own.empty()) {
        const binary::Symbol& symbol = *own.front().symbol;
        if (!symbol.reexported) return {nullptr, index, &symbol};
        add_once(pending, std::pair(need_of(node, symbol.ordinal), object.reexport_name(symbol)));
        continue;
      }
      for (std::size_t i = 0; i < node.needs.size(); ++i) {
        if (object.header().needs[i].reexport) add_once(pending, std::pair(node.needs[i].index, sought));
      }
    }
    return assumed;
  }

  static Index need_of(const Node& node, int ordinal) {
    const auto position = static_cast<std::size_t>(ordinal - 1);
    return position < node.needs.size() ? node.needs[position].index : none;
  }

  /// The images below `end` that export a name and that `from` can see, in load order.
  std::vector<Binding> visible_definers(const Map& map, Index from, Name name, Index end) {
    const std::vector<Index>& hidden = map.node(from).group->hidden;
    std::vector<Binding> visible;
    for (const auto& [file, symbol] : symbols().definers(name)) {
      const Index index = map.index_of(*file);
      if (index == none || index >= end || &map.file(index) != file) continue;
      if (index == from || !has(hidden, index)) visible.push_back({nullptr, index, symbol});
    }
    std::sort(visible.begin(), visible.end(), [](const Binding& a, const Binding& b) { return a.to < b.to; });
    return visible;
  }

  /// Among the images that take part, the first strong definition wins, or else the first weak one.
  Binding coalesce(const Map& map, Index from, Name name, Index end) {
    const bool is_hidden = has(map.node(from).group->hidden, from);
    Binding first_weak;
    for (const Binding& offer : visible_definers(map, from, name, end)) {
      if ((is_hidden && offer.to == from) || offer.definition->reexported) continue;
      if (!map.file(offer.to).object->header().weak_defines) continue;
      if (offer.definition->linkage != binary::Linkage::weak) return offer;
      if (first_weak.to == none) first_weak = offer;
    }
    return first_weak;
  }

  Binding flat(const Map& map, Index from, const binary::Symbol& reference, Index end) {
    const std::vector<Binding> visible = visible_definers(map, from, reference.name, end);
    if (!visible.empty()) return exported_by(map, visible.front().to, reference.name);
    // Nearly every flat import is the interpreter's, so the program is asked before the other images are listed.
    const auto definers = symbols().definers(reference.name);
    const std::array program{&map.file(0)};
    if (program[0]->path == unseen_python &&
        assumed_definer(program, map.file(from), reference.name, definers) != nullptr) {
      return {nullptr, 0};
    }
    std::vector<const File*> opaque;
    for (Index index = 0; index < end; ++index) {
      if (is_opaque(map.file(index))) opaque.push_back(&map.file(index));
    }
    const File* assumed = assumed_definer(opaque, map.file(from), reference.name, definers);
    return {nullptr, assumed != nullptr ? map.index_of(*assumed) : none};
  }

  Binding look_up(const Map& map, Index from, const binary::Symbol& reference, Index end) {
    const Node& node = map.node(from);
    if (is_coalesced(reference)) {
      if (const Binding winner = coalesce(map, from, reference.name, end); winner.to != none) return winner;
      if (reference.defined) return {nullptr, from, &reference};
    }
    if (reference.ordinal == binary::main_executable) return exported_by(map, 0, reference.name);
    const bool names_no_library = reference.ordinal <= 0 && depends_on_process(*node.file, reference);
    if (names_no_library || !node.file->object->header().two_level) return flat(map, from, reference, end);
    return exported_by(map, reference.ordinal == binary::self ? from : need_of(node, reference.ordinal),
                       reference.name);
  }

  /// Whether more than the image's own needs decides where a reference goes.
  static bool depends_on_process(const File& file, const binary::Symbol& reference) {
    return reference.ordinal < 0 || is_coalesced(reference) || is_flat(file.object->header(), reference);
  }

  References unresolved(const Map& map, Index from) override {
    const Node& node = map.node(from);
    const auto is_bound = [&](const binary::Symbol* reference) {
      const bool from_absent_weak_library = reference->ordinal > 0 && need_of(node, reference->ordinal) == none;
      return from_absent_weak_library || look_up(map, from, *reference, node.group->end()).to != none;
    };
    // What is kept for the scope: the references that it does not settle.
    std::optional<References>& open = node.group->scope->results(*node.file).unresolved;
    if (!open) {
      open = symbols().required(*node.file);
      std::erase_if(*open, [&](const binary::Symbol* reference) {
        return !depends_on_process(*node.file, *reference) && is_bound(reference);
      });
    }
    References missing = *open;
    std::erase_if(missing, is_bound);
    return missing;
  }

  static Failures repeated_commands(const Map& map, const Group& group) {
    Failures failures;
    for (Index index = group.first; index < group.end(); ++index) {
      const binary::Object* object = map.file(index).object;
      if (object == nullptr) continue;
      const binary::Header& header = object->header();
      if (is_held_to(header, first_sdk_refusing_duplicate_rpaths)) {
        if (const auto twice = first_repeated(header.rpath)) {
          failures.push_back({.kind = Failure::Kind::duplicate_rpath, .at = index, .detail = *twice});
        }
      }
      if (is_held_to(header, first_sdk_refusing_duplicate_needs)) {
        std::vector<std::string> needs;
        for (const binary::Need& need : header.needs) needs.push_back(need.name.str());
        if (const auto twice = first_repeated(std::move(needs))) {
          failures.push_back(
              unloadable(index, concat("links ", *twice, " twice"), concat("duplicate linked dylib '", *twice, "'")));
        }
      }
    }
    return failures;
  }
};

}  // namespace

std::unique_ptr<Model> make_dyld_model(Catalog::State& catalog, const Platform& platform) {
  return std::make_unique<Dyld>(catalog, platform);
}

}  // namespace linkclash::loader
