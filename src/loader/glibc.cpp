// glibc's loader, after elf/dl-load.c (search), dl-lookup.c (symbols), dl-version.c and dl-reloc.c (static TLS).
#include "elf_model.hpp"
#include "glibc_layout.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/stack.hpp"
#include "state.hpp"

namespace linkclash::loader {
namespace {

constexpr std::uint64_t reserved_static_tls = 1152;
constexpr std::uint64_t default_optional_static_tls = 512;
constexpr std::uint64_t static_tls_alignment = 64;
constexpr std::uint64_t usual_libc_tls = 144;
/// Far above any real block, and low enough that sums cannot overflow.
constexpr std::uint64_t largest_tls = std::uint64_t{1} << 40;

std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
  alignment = std::clamp<std::uint64_t>(alignment, 1, largest_tls);
  return (size + alignment - 1) / alignment * alignment;
}

std::uint64_t after_block(std::uint64_t offset, const binary::Header& header) {
  return round_up(offset + std::min(header.tls_size, largest_tls), header.tls_alignment);
}

class Glibc final : public ElfModel {
 public:
  Glibc(Catalog::State& catalog, const Platform& target)
      : ElfModel(catalog, target), layout_(files().environment(), target) {
    look_for_system(!layout_.c_library().data.empty());
    if (sees_system()) default_folders_ = folders(layout_.default_folders());
  }

  [[nodiscard]] std::vector<std::string> base_libraries() const override {
    if (!sees_system()) return {"libc.so.6"};
    if (is_at_least("2.34")) return {"libm.so.6", "libc.so.6"};
    return {"libpthread.so.0", "libdl.so.2", "libutil.so.1", "librt.so.1", "libm.so.6", "libc.so.6"};
  }

  [[nodiscard]] std::vector<std::string> preloads() const override {
    const Blob listed = sees_system() ? read_if_present(files().tree(), "/etc/ld.so.preload") : Blob{};
    return words(concat(variable("LD_PRELOAD"), ' ', listed.data), ": \t\n");
  }

  [[nodiscard]] bool reuses_by_name(std::string_view request) const override { return !contains(request, "$"); }

  [[nodiscard]] std::pair<Name, Name> names(const File& file, Name request) const override {
    return {request, file.object != nullptr ? file.object->header().soname : Name()};
  }

  [[nodiscard]] bool initialises_from_last() const override { return true; }

  Failures link(Map& map, Group& group) override {
    if (!variable("LD_BIND_NOW").empty()) group.flags.lazy = false;
    set_scope(map, group, group.flags.deepbind);
    if (group.at_start) reserve_static_tls(map, group);
    Failures failures = executable_stacks(map, group);
    if (failures.empty()) failures = missing_versions(map, group);
    if (failures.empty()) failures = missing_symbols(map, group);
    if (failures.empty()) failures = allocate_static_tls(map, group);
    return failures;
  }

 private:
  [[nodiscard]] bool is_at_least(std::string_view version) const {
    return !platform().version.empty() && compare_versions(platform().version, version) >= 0;
  }

  [[nodiscard]] std::optional<std::int64_t> tunable(std::string_view name) const {
    for (const std::string_view setting : split(variable("GLIBC_TUNABLES"), ':')) {
      if (setting.starts_with(concat(name, '='))) return parse_integer(setting.substr(name.size() + 1));
    }
    return std::nullopt;
  }

  // Searching.

  [[nodiscard]] std::string expand(std::string_view text, const Site& site) const {
    if (!contains(text, "$")) return std::string(text);
    const std::string expanded =
        expand_token(expand_token(text, "LIB", layout_.lib()), "PLATFORM", platform_token(platform().arch));
    return expand_token(expanded, "ORIGIN", dir_name(site.path));
  }

  Folders run_path(const Site& site) override {
    const binary::Header& header = site.file->object->header();
    Folders result;
    for (const std::string& entry : header.has_runpath ? header.runpath : header.rpath) {
      result.push_back(folder(expand(entry, site)));
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> capability_subfolders(const std::string& path) const override {
    std::vector<std::string> subfolders;
    std::string_view absent;
    for (const std::string_view name : layout_.capability_folders()) {
      const std::string_view top = name.substr(0, name.find('/'));
      if (top == absent) continue;
      if (!files().tree().is_directory(join_path(path, top))) {
        absent = top;
      } else if (files().tree().is_directory(join_path(path, name))) {
        subfolders.push_back(join_path(path, name));
      }
    }
    return subfolders;
  }

  static bool has_runpath(const Site& site) {
    return site.file->object != nullptr && site.file->object->header().has_runpath;
  }

  static bool try_rpaths(Search& search, const Site& requester) {
    const auto try_rpath = [&](const Site& site) {
      return !has_runpath(site) && search.try_folders(site.run_path, FoundBy::rpath, site.file);
    };
    if (has_runpath(requester)) return false;
    for (const Site* site = &requester; site != nullptr && site != requester.program; site = site->parent) {
      if (try_rpath(*site)) return true;
    }
    return try_rpath(*requester.program);
  }

  bool try_library_path(Search& search, const Site& program) {
    const std::string_view value = variable("LD_LIBRARY_PATH");
    if (value.empty()) return false;
    const std::string entries = replace_all(value, ";", ":");
    Folders path;
    for (const std::string_view entry : split(entries, ':')) path.push_back(folder(expand(entry, program)));
    return search.try_folders(path, FoundBy::library_path);
  }

  const std::vector<std::string>& cached(std::string_view name) {
    const auto [place, is_new] = cached_.try_emplace(Name(name));
    if (is_new) place->second = layout_.cached(name);
    return place->second;
  }

  bool try_system(Search& search, const Site& requester) {
    if (!sees_system()) return false;
    const bool no_defaults = requester.file->object != nullptr && requester.file->object->header().no_default_libraries;
    const std::vector<std::string>& defaults = layout_.default_folders();
    search.note_place("/etc/ld.so.cache");
    for (const std::string& path : cached(search.name())) {
      const auto holds_path = [&](const std::string& default_folder) { return is_within(path, default_folder); };
      if (no_defaults && std::any_of(defaults.begin(), defaults.end(), holds_path)) continue;
      if (search.try_file(path, FoundBy::cache)) return true;
    }
    return !no_defaults && search.try_folders(default_folders_, FoundBy::default_folder);
  }

  /// The loader is in the process before anything is sought, wherever it lies.
  bool try_interpreter(Search& search, const Site& program) const {
    if (!sees_system() || program.file->object == nullptr) return false;
    const std::string& path = program.file->object->header().interpreter;
    return base_name(path) == search.name() && search.try_file(path, FoundBy::path);
  }

  Found search(const Site& requester, std::string_view request, bool /*opened*/) override {
    const std::string name = expand(request, requester);
    const std::string path = contains(name, "/") ? absolute(name) : "";
    Search search(files(), platform(), Search::OnRefusal::skip_other_architectures, name);
    if (!path.empty()) search.note_place(path);
    const bool over = !path.empty() ? search.try_file(path, FoundBy::path)
                                    : try_interpreter(search, *requester.program) || try_rpaths(search, requester) ||
                                          try_library_path(search, *requester.program) ||
                                          (has_runpath(requester) &&
                                           search.try_folders(requester.run_path, FoundBy::runpath, requester.file)) ||
                                          try_system(search, requester);
    if (!over) assume(search);
    return search.finish();
  }

  // Symbols.

  [[nodiscard]] const binary::Symbol* match(std::span<const Definition> definitions,
                                            const binary::Symbol& reference) const override {
    constexpr std::uint16_t first_version = 2;
    const binary::Symbol* fallback = nullptr;
    for (const auto& [file, symbol] : definitions) {
      if (symbol->value == 0 && !symbol->absolute && symbol->type != binary::SymbolType::tls) continue;
      if (reference.version.empty()) {
        // A file that was linked before the library had versions gets the oldest.
        if (symbol->version_index <= first_version) return symbol;
        if (!symbol->hidden_version) fallback = symbol;
      } else {
        if (symbol->version == reference.version) return symbol;
        if (symbol->version.empty() && !symbol->hidden_version) fallback = symbol;
      }
    }
    return fallback;
  }

  [[nodiscard]] bool prefers_own(const Node& node, const binary::Symbol& reference) const override {
    const bool symbolic = node.file->object->header().symbolic && !node.group->flags.deepbind;
    return reference.is_protected || (symbolic && (reference.uses & binary::copy) == 0);
  }

  /// The first lookup in the process that ends at a UNIQUE definition of a name settles it for all that follow.
  Definition unique_instance(const Map& map, Index from, Definition found) override {
    const Name name = found.symbol->name;
    const Index end = map.node(from).group->end();
    Index earliest = end;
    int copies = 0;
    for (const auto& [file, symbol] : symbols().definers(name)) {
      const Index index = symbol->linkage == binary::Linkage::unique ? map.index_of(*file) : none;
      if (index == none || index >= end) continue;
      earliest = std::min(earliest, index);
      ++copies;
    }
    if (copies < 2) return found;
    for (Index next = earliest; next < end; next = map.node(next).group->end()) {
      const Group& group = *map.node(next).group;
      for (const Index index : group.order) {
        if (index == from) return found;
        const binary::Symbol* reference = symbols().reference(map.file(index), name);
        if (reference == nullptr) continue;
        const Definition first = look_up(map, *group.scope, index, *reference).found;
        if (first.symbol == nullptr || first.symbol->linkage != binary::Linkage::unique) continue;
        return (reference->uses & binary::copy) != 0 ? Definition{&map.file(index), reference} : first;
      }
    }
    return found;
  }

  // What stops a load.

  static bool wants_executable_stack(const File& file) {
    return file.object != nullptr && binary::wants_executable_stack(file.object->header());
  }

  [[nodiscard]] Failures executable_stacks(const Map& map, const Group& group) const {
    Failures failures;
    if (group.at_start || !sees_system() || !is_at_least("2.41")) return failures;
    if (is_at_least("2.42") && tunable("glibc.rtld.execstack") == 2) return failures;
    for (Index index = 0; index < group.end(); ++index) {
      if (!wants_executable_stack(map.file(index))) continue;
      if (index < group.first) return {};
      failures.push_back({.kind = Failure::Kind::executable_stack, .at = index});
    }
    return failures;
  }

  [[nodiscard]] std::vector<Name> absent_versions(const binary::Need& need, const binary::Header& library) const {
    std::vector<Name> absent;
    // A library with no versions is accepted, but one with no version table at all tripped an assertion until 2.41.
    if (library.defined_versions.empty() && (library.has_version_table || is_at_least("2.41"))) return absent;
    for (const binary::VersionNeed& version : need.versions) {
      if (!version.weak && version.name != library.soname && !has(library.defined_versions, version.name)) {
        absent.push_back(version.name);
      }
    }
    return absent;
  }

  [[nodiscard]] Failures missing_versions(const Map& map, const Group& group) const {
    Failures failures;
    for (Index index = group.first; index < group.end(); ++index) {
      const Node& node = map.node(index);
      if (node.file->object == nullptr) continue;
      for (std::size_t i = 0; i < node.needs.size(); ++i) {
        const File* library = node.needs[i].file;
        if (library == nullptr || library->object == nullptr) continue;
        std::vector<Name> absent = absent_versions(node.file->object->header().needs[i], library->object->header());
        if (absent.empty()) continue;
        failures.push_back(
            {.kind = Failure::Kind::missing_version, .at = index, .need = node.needs[i], .symbols = absent});
      }
    }
    return failures;
  }

  [[nodiscard]] std::uint64_t optional_static_tls() const {
    const std::optional<std::int64_t> set = tunable("glibc.rtld.optional_static_tls");
    const bool honoured = set && *set >= 0 && (!sees_system() || is_at_least("2.32"));
    return honoured ? std::min(static_cast<std::uint64_t>(*set), largest_tls) : default_optional_static_tls;
  }

  /// The area is sized once: the blocks of the start-up objects, a surplus, and on x86 what rounding up adds.
  void reserve_static_tls(Map& map, const Group& group) const {
    std::uint64_t used = sees_system() ? 0 : usual_libc_tls;
    for (const auto& node : group.nodes) {
      if (node->file->object != nullptr) used = after_block(used, node->file->object->header());
    }
    const std::uint64_t size = used + reserved_static_tls + optional_static_tls();
    map.tls_at_start = used;
    map.tls.capacity = (platform().arch == Arch::x86_64 ? round_up(size, static_tls_alignment) : size) - used;
  }

  /// How much more of the area an object's block would take; nothing when it does not fit.
  static std::optional<std::uint64_t> static_tls_cost(const Map& map, const binary::Header& header) {
    const std::uint64_t used = after_block(map.tls_at_start + map.tls.used, header) - map.tls_at_start;
    if (used > map.tls.capacity || header.tls_alignment > static_tls_alignment) return std::nullopt;
    return used - map.tls.used;
  }

  static Failure static_tls_failure(const Map& map, Index target) {
    const binary::Header& header = map.file(target).object->header();
    const std::string detail = header.tls_alignment > static_tls_alignment
                                   ? concat("needs static TLS aligned to ", header.tls_alignment,
                                            " bytes, and glibc gives ", static_tls_alignment)
                                   : concat("needs ", header.tls_size, " bytes of static TLS, and ",
                                            map.tls.capacity - map.tls.used, " of ", map.tls.capacity, " are free");
    return {.kind = Failure::Kind::static_tls, .at = target, .detail = detail};
  }

  /// One initial-exec relocation takes the defining object's whole block. A TLS descriptor takes it too when there is
  /// room, and otherwise does without; since 2.32 descriptors may only have the optional part of the surplus.
  Failures allocate_static_tls(Map& map, const Group& group) {
    if (map.tls.capacity == 0) reserve_static_tls(map, Group{});
    const bool caps_optional = !sees_system() || is_at_least("2.32");
    for (const Index index : group.order) {
      for (const binary::Use use : {binary::initial_exec_tls, binary::tls_descriptor}) {
        for (const Index target : thread_local_targets(map, index, use)) {
          if (has(map.tls.holders, target)) continue;
          const std::optional<std::uint64_t> cost = static_tls_cost(map, map.file(target).object->header());
          if (use == binary::tls_descriptor) {
            if (!cost || (caps_optional && map.optional_tls_used + *cost > optional_static_tls())) continue;
            map.optional_tls_used += *cost;
          } else if (!cost) {
            return {static_tls_failure(map, target)};
          }
          map.tls.used += *cost;
          map.tls.holders.push_back(target);
        }
      }
    }
    return {};
  }

  GlibcLayout layout_;
  Folders default_folders_;
  std::unordered_map<Name, std::vector<std::string>> cached_;
};

}  // namespace

std::unique_ptr<Model> make_glibc_model(Catalog::State& catalog, const Platform& platform) {
  return std::make_unique<Glibc>(catalog, platform);
}

}  // namespace linkclash::loader
