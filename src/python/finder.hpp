// Which file an import means, by CPython's rules for the path finder.
#pragma once

#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "linkclash/base/lazy.hpp"
#include "linkclash/environment/environment.hpp"
#include "linkclash/python/module.hpp"

namespace linkclash::python {

constexpr std::size_t longest_module_name = 512;

struct Location {
  Module::Kind kind = Module::Kind::missing;
  std::string path;
  std::vector<std::string> folders;  ///< A package's __path__.

  [[nodiscard]] bool exists() const { return kind != Module::Kind::missing; }
};

/// Thread-safe. Each folder is listed once.
class Finder {
 public:
  Finder(const environment::Environment& environment, const Platform& platform);

  /// One part of a dotted name, in sys.path or in a package's __path__.
  [[nodiscard]] Location locate(std::span<const std::string> folders, std::string_view name) const;
  /// A top-level module, by `path` and by the hooks of editable installs.
  [[nodiscard]] Location locate_top(std::span<const std::string> path, std::string_view name) const;
  /// A module of a package, by its full name.
  [[nodiscard]] Location locate_child(std::span<const std::string> folders, std::string_view name) const;
  /// A dotted name, supposing that nothing changes sys.path or a __path__.
  [[nodiscard]] const Location& locate(std::string_view name) const;
  /// A quick test, for words of which few name a module. It knows nothing of import hooks.
  [[nodiscard]] bool may_be_top_level(std::string_view name) const;
  /// The module that a file is, such as `a.b` for a/b/__init__.py; empty when it is none.
  [[nodiscard]] std::string module_name(std::string_view path) const;
  /// `a` for a.py or a.abi3.so; empty when the name is not a module's.
  [[nodiscard]] std::string_view module_stem(std::string_view file_name) const;

  /// Whether Python provides this top-level module although the target may hold no file for it.
  [[nodiscard]] bool is_built_in(std::string_view name) const;
  [[nodiscard]] bool in_stdlib(std::string_view path) const;
  /// Whether the file belongs to an installed package or to Python, and not to the user's project.
  [[nodiscard]] bool is_installed(std::string_view path) const;
  /// Sorted by name; empty for what cannot be listed.
  [[nodiscard]] const std::vector<source::DirectoryEntry>& list(std::string_view folder) const;
  /// The places where a module was sought that could not be listed.
  [[nodiscard]] std::vector<environment::Gap> gaps() const;

 private:
  [[nodiscard]] source::FileKind kind_in(std::string_view folder, std::string_view name) const;
  [[nodiscard]] Location locate_file(std::string_view folder, std::string_view stem) const;
  [[nodiscard]] Location locate_editable(std::string_view name) const;
  [[nodiscard]] bool is_hooked_first(std::string_view name) const;
  void note_if_empty(const std::string& folder) const;

  const environment::Environment& environment_;
  const source::Tree& tree_;
  const environment::Interpreter& python_;
  bool is_macos_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Lazy<std::vector<source::DirectoryEntry>>> listings_;
  mutable std::unordered_map<std::string, Lazy<Location>> locations_;
  Lazy<std::unordered_set<std::string_view>> top_level_;
  mutable std::set<std::string> empty_folders_;  ///< Searched for a module.
};

/// Whether the standard library of Python 3.`minor` has this top-level module. `compiled` asks only about those that
/// a build may link into the interpreter.
bool is_standard_module(std::string_view name, int minor, bool compiled);

/// What `from ..x import y` means in `package`; empty when it climbs too far.
std::string absolute_name(std::string_view name, std::string_view package);
/// `a.b` for `a.b.c`; empty for `a`.
std::string_view parent_name(std::string_view name);
/// `a` for `a.b.c`.
inline std::string_view top_name(std::string_view name) { return name.substr(0, name.find('.')); }
/// `c` for `a.b.c`.
inline std::string_view leaf_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace linkclash::python
