// musl's loader, after ldso/dynlink.c. It knows no SONAME, cache, symbol version, UNIQUE or RTLD_DEEPBIND.
#include <array>

#include "elf_model.hpp"
#include "linkclash/base/path.hpp"
#include "state.hpp"

namespace linkclash::loader {
namespace {

std::string_view musl_name(Arch arch) {
  switch (arch) {
    case Arch::x86_64:
      return "x86_64";
    case Arch::aarch64:
      return "aarch64";
    case Arch::x86:
      return "i386";
    case Arch::arm:
      return "armhf";
    case Arch::ppc64:
      return "powerpc64";
    case Arch::ppc64le:
      return "powerpc64le";
    default:
      return to_string(arch);
  }
}

/// musl is one file, which answers for each part that other C libraries have.
bool means_c_library(std::string_view name) {
  constexpr auto parts = std::to_array<std::string_view>(
      {"libc.", "libm.", "libdl.", "librt.", "libpthread.", "libutil.", "libxnet.", "ld-musl-"});
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return name.starts_with(part); });
}

/// The release, which musl keeps as a string of its own: "1.2.3" or "1.2.4_git20230717". Empty when none is found.
std::string_view musl_version(std::string_view c_library) {
  constexpr std::string_view start("\0001.", 3);  // A NUL, and then "1.".
  for (std::size_t at = c_library.find(start); at != std::string_view::npos; at = c_library.find(start, at + 1)) {
    std::string_view text = c_library.substr(at + 1, 16);
    text = text.substr(0, text.find_first_not_of("0123456789."));
    if (matches_pattern("1.?.?*", text)) return text;
  }
  return {};
}

class Musl final : public ElfModel {
 public:
  Musl(Catalog::State& catalog, const Platform& target)
      : ElfModel(catalog, target), c_library_(concat("/lib/ld-musl-", musl_name(target.arch), ".so.1")) {
    const source::Tree& tree = files().tree();
    look_for_system(tree.is_file(c_library_));
    library_path_ = folders(words(variable("LD_LIBRARY_PATH"), ":\n"));
    if (!sees_system()) return;
    version_ = musl_version(read_if_present(tree, c_library_).data);
    const std::string list = concat("/etc/ld-musl-", musl_name(target.arch), ".path");
    system_path_ = folders(tree.is_file(list) ? words(read_if_present(tree, list).data, ":\n")
                                              : std::vector<std::string>{"/lib", "/usr/local/lib", "/usr/lib"});
  }

  [[nodiscard]] std::vector<std::string> base_libraries() const override { return {"libc.so"}; }
  [[nodiscard]] std::vector<std::string> preloads() const override { return words(variable("LD_PRELOAD"), ": \t\n"); }
  [[nodiscard]] bool reuses_by_name(std::string_view request) const override { return !contains(request, "/"); }
  [[nodiscard]] std::pair<Name, Name> names(const File& /*file*/, Name request) const override { return {request, {}}; }

  Failures link(Map& map, Group& group) override {
    if (group.at_start) group.flags.lazy = false;
    set_scope(map, group, false);
    Failures failures = missing_symbols(map, group);
    if (failures.empty()) failures = packed_relocations(map, group);
    if (!failures.empty()) return failures;
    std::vector<Index> refused;
    for (const Index index : group.order) {
      for (const Index target : thread_local_targets(map, index, binary::initial_exec_tls)) add_once(refused, target);
    }
    for (const Index target : refused) {
      failures.push_back({.kind = Failure::Kind::static_tls,
                          .at = target,
                          .detail = "needs static TLS, and musl has none for a library that is opened at run time"});
    }
    return failures;
  }

 private:
  [[nodiscard]] Failures packed_relocations(const Map& map, const Group& group) const {
    Failures failures;
    if (version_.empty() || compare_versions(version_, "1.2.4") >= 0) return failures;
    for (Index index = group.first; index < group.end(); ++index) {
      const binary::Object* object = map.file(index).object;
      if (object == nullptr || !object->header().packs_relocations || !is_relocated_by_loader(object->header()))
        continue;
      failures.push_back(unloadable(index,
                                    concat("has packed relocations (DT_RELR), which need musl 1.2.4, not ", version_),
                                    "they are skipped, and the process crashes"));
    }
    return failures;
  }

  Folders run_path(const Site& site) override {
    const binary::Header& header = site.file->object->header();
    Folders result;
    for (const std::string& entry : header.has_runpath ? header.runpath : header.rpath) {
      if (contains(expand_token(entry, "ORIGIN", ""), "$")) return {};
      if (!entry.empty()) result.push_back(folder(expand_token(entry, "ORIGIN", dir_name(site.path))));
    }
    return result;
  }

  static bool try_run_paths(Search& search, const Site& requester) {
    const auto try_own = [&](const Site& site) {
      const bool is_runpath = site.file->object != nullptr && site.file->object->header().has_runpath;
      return search.try_folders(site.run_path, is_runpath ? FoundBy::runpath : FoundBy::rpath, site.file);
    };
    for (const Site* site = &requester; site != nullptr && site != requester.program; site = site->parent) {
      if (try_own(*site)) return true;
    }
    return try_own(*requester.program);
  }

  void take_c_library(Search& search, const Site& program) {
    const binary::Object* object = program.file->object;
    const bool names_its_own = object != nullptr && !object->header().interpreter.empty();
    if (sees_system()) {
      search.try_file(names_its_own ? object->header().interpreter : c_library_, FoundBy::path);
    } else {
      search.assume(files().assume("libc.so", Presence::platform));
    }
  }

  Found search(const Site& requester, std::string_view name, bool opened) override {
    const std::string path = contains(name, "/") ? absolute(name) : "";
    Search search(files(), platform(), Search::OnRefusal::stop, name);
    bool over = true;
    if (!path.empty()) {
      search.note_place(path);
      over = search.try_file(path, FoundBy::path);
    } else if (means_c_library(name)) {
      take_c_library(search, *requester.program);
    } else {
      over = search.try_folders(library_path_, FoundBy::library_path) ||
             try_run_paths(search, opened ? *requester.program : requester) ||
             search.try_folders(system_path_, FoundBy::default_folder);
    }
    if (!over) assume(search);
    return search.finish();
  }

  [[nodiscard]] const binary::Symbol* match(std::span<const Definition> definitions,
                                            const binary::Symbol& /*reference*/) const override {
    for (const auto& [file, symbol] : definitions) {
      if (!symbol->hidden_version && (symbol->value != 0 || symbol->type == binary::SymbolType::tls)) return symbol;
    }
    return nullptr;
  }

  std::string c_library_;
  std::string version_;  ///< Empty when the system was not seen.
  Folders library_path_;
  Folders system_path_;
};

}  // namespace

std::unique_ptr<Model> make_musl_model(Catalog::State& catalog, const Platform& platform) {
  return std::make_unique<Musl>(catalog, platform);
}

}  // namespace linkclash::loader
