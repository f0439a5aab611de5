// glibc's loader, after elf/dl-load.c (search), dl-lookup.c (symbols), dl-version.c and dl-reloc.c (static TLS).
#include <charconv>

#include "elf_model.hpp"
#include "glibc_layout.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/stack.hpp"
#include "state.hpp"

namespace linkclash::loader {
namespace {

constexpr std::string_view packed_relocations_version = "GLIBC_ABI_DT_RELR";

/// Decimal, octal or hexadecimal, as in C.
std::optional<std::uint64_t> parse_tunable(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const int base = is_hexadecimal ? 16 : text.starts_with('0') ? 8 : 10;
  text.remove_prefix(is_hexadecimal ? 2 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

bool is_known_os_abi(const binary::Header& header) {
  constexpr std::uint8_t system_v = 0, gnu = 3, arm_eabi = 64;
  return header.os_abi == system_v || header.os_abi == gnu || (header.arch == Arch::arm && header.os_abi == arm_eabi);
}

/// Whether the file has DT_RELR and symbol versions, but not the version that keeps an old glibc from running it.
bool hides_packed_relocations(const binary::Header& header) {
  bool needs_libc = false;
  bool has_versions = false;
  for (const binary::Need& need : header.needs) {
    needs_libc = needs_libc || need.name.view().starts_with("libc.so.");
    has_versions = has_versions || !need.versions.empty();
    if (has(need.versions, packed_relocations_version, [](const auto& of) { return of.name.view(); })) return false;
  }
  return header.packs_relocations && needs_libc && has_versions;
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
    Failures failures = refusals(map, group);
    if (failures.empty()) failures = executable_stacks(map, group);
    if (failures.empty()) failures = missing_versions(map, group);
    if (failures.empty()) failures = packed_relocations(map, group);
    if (failures.empty()) failures = missing_symbols(map, group);
    if (failures.empty()) failures = allocate_static_tls(map, group);
    return failures;
  }

 private:
  [[nodiscard]] bool is_at_least(std::string_view version) const {
    return !platform().version.empty() && compare_versions(platform().version, version) >= 0;
  }

  /// The last setting that lies within the tunable's bounds.
  [[nodiscard]] std::optional<std::uint64_t> tunable(std::string_view name, std::uint64_t least,
                                                     std::uint64_t most) const {
    std::optional<std::uint64_t> found;
    for (const std::string_view setting : split(variable("GLIBC_TUNABLES"), ':')) {
      if (!setting.starts_with(concat(name, '='))) continue;
      const std::optional<std::uint64_t> value = parse_tunable(setting.substr(name.size() + 1));
      if (value && *value >= least && *value <= most) found = value;
    }
    return found;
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
    if (!sees_system()) return false;
    const binary::Object* object = program.file->object;
    const bool names_its_own = object != nullptr && !object->header().interpreter.empty();
    const std::string path = names_its_own ? object->header().interpreter : layout_.usual_loader();
    // A program may name it by a link, such as LSB's, and it still answers to its SONAME.
    const bool is_meant = base_name(path) == search.name() || base_name(layout_.usual_loader()) == search.name();
    return is_meant && search.try_file(path, FoundBy::path);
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

  [[nodiscard]] std::optional<Failure> refusal(Index index, const binary::Header& header, bool is_opened) const {
    if (!is_known_os_abi(header))
      return unloadable(index, "is for another operating system", "ELF file OS ABI invalid");
    if (header.fixed_address) return unloadable(index, "is a program", "cannot dynamically load executable");
    if (header.marked_as_program && (!sees_system() || is_at_least("2.30"))) {
      return unloadable(index, "is a program", "cannot dynamically load position-independent executable");
    }
    if (!header.no_dlopen || !is_opened) return std::nullopt;
    return unloadable(index, "was linked with -z nodlopen", "shared object cannot be dlopen()ed");
  }

  [[nodiscard]] Failures refusals(const Map& map, const Group& group) const {
    Failures failures;
    for (Index index = group.first; index < group.end(); ++index) {
      if (map.file(index).object == nullptr) continue;
      std::optional<Failure> failure = refusal(index, map.file(index).object->header(), !group.at_start);
      if (!failure) continue;
      // The kernel maps the program, and a refused LD_PRELOAD is only warned of.
      const bool is_spared = group.at_start && (index == group.first || !has(map.closure(group.first), index));
      if (!is_spared) failures.push_back(std::move(*failure));
    }
    return failures;
  }

  Failures packed_relocations(const Map& map, const Group& group) {
    Failures failures;
    for (Index index = group.first; index < group.end(); ++index) {
      const binary::Object* object = map.file(index).object;
      if (object == nullptr || !object->header().packs_relocations || !is_relocated_by_loader(object->header()))
        continue;
      if (!knows_packed_relocations_) {
        knows_packed_relocations_ = !sees_system() || platform().version.empty() ||
                                    contains(layout_.c_library().data, packed_relocations_version);
      }
      if (!*knows_packed_relocations_) {
        failures.push_back(unloadable(index, "has packed relocations (DT_RELR), which need glibc 2.36",
                                      "they are skipped, and the process crashes"));
      } else if (hides_packed_relocations(object->header())) {
        failures.push_back(unloadable(index, "has packed relocations, but was linked without -z pack-relative-relocs",
                                      "DT_RELR without GLIBC_ABI_DT_RELR dependency"));
      }
    }
    return failures;
  }

  static bool wants_executable_stack(const File& file) {
    return file.object != nullptr && binary::wants_executable_stack(file.object->header());
  }

  [[nodiscard]] Failures executable_stacks(const Map& map, const Group& group) const {
    Failures failures;
    if (group.at_start || !sees_system() || !is_at_least("2.41")) return failures;
    if (tunable("glibc.rtld.execstack", 0, 2) == 2U) return failures;  // It came with 2.41's first fixes.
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

  /// The tunables and the cap came together in 2.32. Red Hat and Debian carried them back, which only ld.so shows.
  [[nodiscard]] TlsSettings read_tls_settings() const {
    const bool is_tunable =
        !sees_system() || is_at_least("2.32") ||
        contains(read_if_present(files().tree(), layout_.usual_loader()).data, "optional_static_tls");
    if (!is_tunable) return {.caps_descriptors = false};
    const TlsSettings usual;
    return {tunable("glibc.rtld.nns", 1, 16).value_or(usual.namespaces),
            tunable("glibc.rtld.optional_static_tls", 0, UINT64_MAX).value_or(usual.optional)};
  }

  void reserve_static_tls(Map& map, const Group& start) {
    if (!tls_settings_) tls_settings_ = read_tls_settings();
    map.tls.reserve(start, platform().arch, sees_system(), *tls_settings_);
    // Whoever sets a tunable has a glibc that knows it.
    const bool may_meet_old = !sees_system() && !platform().version.empty() && !is_at_least("2.32") &&
                              !contains(variable("GLIBC_TUNABLES"), "glibc.rtld.");
    if (may_meet_old) map.oldest_tls.reserve(start, platform().arch, false, {.caps_descriptors = false});
  }

  Failures allocate_static_tls(Map& map, const Group& group) {
    if (map.tls.capacity == 0) reserve_static_tls(map, Group{});
    TlsArea& oldest = map.oldest_tls;
    for (const Index index : group.order) {
      for (const binary::Use use : {binary::initial_exec_tls, binary::tls_descriptor}) {
        for (const Index target : thread_local_targets(map, index, use)) {
          const binary::Header& header = map.file(target).object->header();
          if (!map.tls.take(target, header, use)) {
            return {{.kind = Failure::Kind::static_tls, .at = target, .detail = map.tls.shortfall(header)}};
          }
          const bool is_followed = oldest.capacity != 0 && oldest.crowded_out == none;
          if (is_followed && !oldest.take(target, header, use)) oldest.crowded_out = target;
        }
      }
    }
    return {};
  }

  GlibcLayout layout_;
  Folders default_folders_;
  std::optional<bool> knows_packed_relocations_;
  std::optional<TlsSettings> tls_settings_;
  std::unordered_map<Name, std::vector<std::string>> cached_;
};

}  // namespace

std::unique_ptr<Model> make_glibc_model(Catalog::State& catalog, const Platform& platform) {
  return std::make_unique<Glibc>(catalog, platform);
}

}  // namespace linkclash::loader
