#include "walk.hpp"

#include <array>
#include <set>

#include "interpreter.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/file_names.hpp"

namespace linkclash::environment {
namespace {

using source::DirectoryEntry;
using source::FileKind;

// CMake and Meson keep the programs with which they probe the compiler in the last two; Autoconf calls its conftest.
constexpr auto ignored_folders =
    std::to_array<std::string_view>({"__pycache__", ".git", ".hg", ".svn", "CMakeFiles", "meson-private"});

struct Folder {
  std::string real;
  std::string seen;  ///< Differs below a symlink.
};

struct Visit {
  Found found;
  std::vector<Folder> folders;
};

bool is_text(std::string_view head) {
  return std::ranges::all_of(head,
                             [](char byte) { return (byte >= ' ' && byte <= '~') || contains("\t\n\r", {&byte, 1}); });
}

bool marks_environment(const DirectoryEntry& entry) { return entry.name == "pyvenv.cfg" || entry.name == "conda-meta"; }

bool marks_site_folder(const DirectoryEntry& entry) {
  return entry.name.ends_with(".dist-info") && !is_apple_double(entry.name);
}

bool is_sourceless(const DirectoryEntry& entry, const std::vector<DirectoryEntry>& neighbours) {
  if (!entry.name.ends_with(".pyc") || std::ranges::count(entry.name, '.') != 1) return false;
  const std::string source = entry.name.substr(0, entry.name.size() - 1);
  return !std::ranges::binary_search(neighbours, source, {}, &DirectoryEntry::name);
}

/// No process runs from a cache, except from the environments that Poetry keeps there.
bool is_cache(const std::string& folder, std::string_view name) {
  if (folder.ends_with("/.cache")) return name != "pypoetry";
  return folder.ends_with("/.cache/pypoetry") && name != "virtualenvs";
}

template <typename Item>
void move_to(std::vector<Item>& all, std::vector<Item>& some) {
  all.insert(all.end(), std::make_move_iterator(some.begin()), std::make_move_iterator(some.end()));
}

class Walker {
 public:
  Walker(const Environment& environment, const WalkOptions& options)
      : environment_(environment), tree_(*environment.tree), options_(options) {}

  [[nodiscard]] Visit visit(const Folder& folder, std::size_t depth) const {
    Visit result;
    try {
      if (depth > limits().depth)
        fail("folders are nested over ", limits().depth, " deep (--max-depth raises the limit)");
      const std::vector<DirectoryEntry> entries = tree_.list(folder.real);
      if (depth > 0 && std::ranges::any_of(entries, marks_environment)) {
        result.found.environments.push_back(folder.real);
        if (!options_.whole_system) return result;
      }
      const bool is_site = is_named_like_site_folder(folder.real) || std::ranges::any_of(entries, marks_site_folder);
      if (is_site) result.found.site_folders.push_back(folder.real);
      for (const DirectoryEntry& entry : entries) {
        if (is_apple_double(entry.name)) continue;
        if (is_sourceless(entry, entries) && !environment_.excludes(join_path(folder.seen, entry.name)))
          result.found.bytecode.push_back(join_path(folder.real, entry.name));
        if (!options_.whole_system || survey(folder.real, entry, result.found)) add(folder, entry, result);
      }
    } catch (const Error& error) {
      result.found.problems.push_back({tree_.display(folder.real), error.what()});
    }
    return result;
  }

 private:
  /// Notes the signs of a Python, and returns whether the entry is worth a closer look.
  bool survey(const std::string& folder, const DirectoryEntry& entry, Found& found) const {
    if (entry.kind != FileKind::directory) {
      if (!folder.ends_with("/bin") || !is_named_like_python(entry.name)) return true;
      if (const std::string path = join_path(folder, entry.name); !environment_.excludes(path))
        found.interpreters.push_back(path);
      return true;
    }
    const std::string path = join_path(folder, entry.name);
    if (is_named_like_site_folder(path)) {
      if (!environment_.excludes(path)) found.site_folders.push_back(path);
      return false;
    }
    return !is_cache(folder, entry.name) &&
           (entry.name != "pkgs" || !tree_.is_file(path + "/urls.txt"));  // Conda's cache.
  }

  void add(const Folder& folder, const DirectoryEntry& entry, Visit& result) const {
    const bool is_source = entry.name.ends_with(".py");
    if (entry.name.ends_with(".o") || entry.name.ends_with(".a")) result.found.has_objects = true;
    const bool is_plain = entry.kind == FileKind::file && folder.real == folder.seen;
    if (is_plain && !(is_source && options_.sources) && !source::may_be_binary(entry.name)) return;
    std::string real = join_path(folder.real, entry.name);
    const std::string seen = join_path(folder.seen, entry.name);
    if (environment_.excludes(seen)) return;
    FileKind kind = entry.kind;
    if (kind == FileKind::symlink && !options_.whole_system) {
      real = tree_.real_path(real).value_or("");
      if (real.empty()) return add_dangling_link(folder, entry.name, result.found);
      kind = environment_.excludes(real) ? FileKind::missing : tree_.status(real).kind;
      if (kind == FileKind::directory && is_within(folder.real, real)) return;
      if (kind == FileKind::directory && !is_site_folder(folder.real) && !is_package(real)) {
        result.found.folder_links.emplace_back(seen, real);
        return;
      }
    }
    if (kind == FileKind::directory) {
      if (!has(ignored_folders, entry.name) && !has(options_.skipped, real)) result.folders.push_back({real, seen});
    } else if (kind == FileKind::file) {
      if (real != seen) result.found.aliases.emplace_back(seen, real);
      if (is_source && options_.sources) result.found.sources.push_back(real);
      const bool is_probe = entry.name.substr(0, entry.name.find('.')) == "conftest";
      if (source::may_be_binary(entry.name) && !is_probe) add_file(seen, real, result.found);
    }
  }

  /// Links to documents and data dangle in many a healthy installation, as do those for the linker in a prefix's lib/.
  void add_dangling_link(const Folder& folder, const std::string& name, Found& found) const {
    const bool is_python = name.ends_with(".py") || name.ends_with(".pth") || name.ends_with(".start") ||
                           folder.real.ends_with(".dist-info") || is_site_folder(folder.real);
    if (!is_named_like_library(name) && !is_named_like_archive(name) && !(is_python && environment_.python)) return;
    const auto holds = [&](const std::string& root) { return is_within(folder.seen, root); };
    const bool matters = !environment_.python || std::ranges::any_of(environment_.python->module_path, holds);
    found.problems.push_back({tree_.display(join_path(folder.real, name)), "it is a link that leads nowhere", matters});
  }

  void add_file(const std::string& seen, const std::string& real, Found& found) const {
    if (is_named_like_archive(seen)) return found.archives.push_back(seen);
    try {
      const std::string head = tree_.head(real, magic_size);
      if (counts_as_binary(seen, head)) found.binaries.push_back(real);
      if (is_windows_binary(seen, head)) found.windows_files.push_back(real);
    } catch (const Error& error) {
      if (is_named_like_library(seen) || environment_.kind == Kind::programs) {
        found.problems.push_back({tree_.display(real), error.what(), is_named_like_library(seen)});
      }
    }
  }

  [[nodiscard]] bool is_package(const std::string& folder) const {
    return environment_.python && tree_.is_file(join_path(folder, "__init__.py"));
  }

  [[nodiscard]] bool is_site_folder(const std::string& folder) const {
    return environment_.python && has(environment_.python->site_folders, folder);
  }

  const Environment& environment_;
  const source::Tree& tree_;
  const WalkOptions& options_;
};

}  // namespace

bool counts_as_binary(std::string_view path, std::string_view head) {
  const Magic magic = recognise(head);
  if (magic != Magic::unknown) return magic != Magic::pe && is_loadable(head);
  if (!is_named_like_library(path)) return false;
  // Text under such a name is a linker script, unless it is meant to be imported or Git LFS left it in a library's
  // place.
  const std::string_view name = base_name(path);
  return head.empty() || !is_text(head) || contains(name, ".cpython-") || contains(name, ".abi3.") ||
         head.starts_with("version https://git-lfs");
}

bool is_windows_binary(std::string_view path, std::string_view head) {
  const std::string name = lower(base_name(path));
  // A module is meant to be imported, whatever has become of it.
  return name.ends_with(".pyd") || (recognise(head) == Magic::pe && (name.ends_with(".dll") || name.ends_with(".exe")));
}

bool is_named_like_site_folder(std::string_view path) {
  return path.ends_with("/site-packages") || path.ends_with("/dist-packages");
}

bool is_named_like_archive(std::string_view path) {
  const bool has_version_and_build = std::ranges::count(base_name(path), '-') >= 2;
  return path.ends_with(".whl") || (has_version_and_build && (path.ends_with(".conda") || path.ends_with(".tar.bz2")));
}

Found walk(const Environment& environment, const std::vector<std::string>& folders, const WalkOptions& options) {
  const Walker walker(environment, options);
  Found all;
  std::set<std::string> entered;
  std::vector<Folder> level;
  for (const std::string& folder : folders) {
    if (entered.insert(folder).second) level.push_back({folder, folder});
  }
  for (std::size_t depth = 0; !level.empty(); ++depth) {
    std::vector<Visit> visits(level.size());
    parallel_for(level.size(), [&](std::size_t index) { visits[index] = walker.visit(level[index], depth); });
    level.clear();
    for (auto& [found, below] : visits) {
      move_to(all.binaries, found.binaries);
      move_to(all.sources, found.sources);
      move_to(all.archives, found.archives);
      move_to(all.environments, found.environments);
      move_to(all.interpreters, found.interpreters);
      move_to(all.site_folders, found.site_folders);
      move_to(all.windows_files, found.windows_files);
      move_to(all.bytecode, found.bytecode);
      move_to(all.folder_links, found.folder_links);
      all.has_objects = all.has_objects || found.has_objects;
      move_to(all.aliases, found.aliases);
      move_to(all.problems, found.problems);
      for (Folder& folder : below) {
        if (entered.insert(folder.real).second) level.push_back(std::move(folder));
      }
    }
  }
  for (const auto& [link, real] : all.folder_links) {
    if (entered.contains(real) || has(options.skipped, real)) continue;
    all.gaps.push_back(
        {.kind = Gap::Kind::unfollowed,
         .path = link,
         .reason = "is a link to a folder elsewhere, whose files are audited only if something loads them",
         .fix = "Name that folder as a target too, or leave the link out with --exclude."});
  }
  return all;
}

}  // namespace linkclash::environment
