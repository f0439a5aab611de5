// Internal. Files that can meet in one process, and the packages that they belong to.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linkclash/base/error.hpp"
#include "linkclash/base/platform.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::environment {

enum class Manager : std::uint8_t { pip, conda, dpkg, apk, rpm, checkout };

struct PackageFile {
  std::string path;
  std::string hash;        ///< In RECORD's form, "sha256=..."; may be empty.
  std::int64_t size = -1;  ///< Negative when not recorded.
};

struct Requirement {
  std::string name;       ///< Normalised.
  bool optional = false;  ///< Only for an extra.
  std::string text;       ///< As Requires-Dist has it, with its bounds; empty for any other record.
};

struct Package {
  std::string name;  ///< The distribution name, as its metadata spells it.
  std::string version;
  Manager manager = Manager::pip;
  std::vector<PackageFile> files;
  std::vector<Requirement> requirements;
  std::vector<std::string> tags;  ///< Expanded wheel tags, as in cp312-cp312-manylinux_2_28_x86_64.
  std::string archive;            ///< The wheel or conda package that was named as a target; empty when installed.

  [[nodiscard]] bool is_system() const {
    return manager == Manager::dpkg || manager == Manager::apk || manager == Manager::rpm;
  }
};

/// A path that several packages install with different contents.
struct Overlap {
  std::string path;
  std::vector<std::size_t> packages;  ///< Indexes in Environment::packages.
  std::vector<std::size_t> intact;    ///< Those whose copy is the one in place.
};

/// A line of a .pth or .start file that Python runs at start-up.
struct StartupLine {
  std::string file;
  int line = 0;
  std::string code;
  bool is_known_hook = false;  ///< It installs the import hook that Interpreter::editable_modules was read from.
};

/// A module that the import hook of an editable install supplies.
struct EditableModule {
  std::string path;          ///< Its file, or its folder.
  std::string hook;          ///< The hook's own file.
  bool comes_first = false;  ///< The hook is asked before sys.path is searched.
};

/// Something in the target that the audit did not see, although no file was damaged.
struct Gap {
  enum class Kind : std::uint8_t {
    skipped,     ///< It was left out, so the audit is incomplete.
    unfollowed,  ///< Where it leads is not known.
    absent,      ///< The user's own code needs it, and it is not there.
  };

  Kind kind = Kind::unfollowed;
  std::string path;    ///< In the tree.
  std::string reason;  ///< Follows the path in a sentence: "is for Windows".
  int line = 0;
  std::string fix;
};

struct Interpreter {
  std::string executable;    ///< The real path; empty when the target holds none, as with wheels.
  bool is_embedded = false;  ///< It is a program of the user's, and the environment was set up for Python's own.
  int major = 3;
  int minor = 0;  ///< 0 when unknown, as with py3-none wheels.
  std::string prefix;
  std::string base_prefix;
  std::string stdlib;                    ///< Empty when the target holds none.
  std::vector<std::string> module_path;  ///< sys.path: --python-path, the standard library, site folders, .pth entries.
  std::vector<std::string> site_folders;        ///< Those of `module_path` that hold installed packages.
  std::vector<std::string> extension_suffixes;  ///< In the order that Python tries them.
  std::vector<StartupLine> startup_lines;
  std::map<std::string, EditableModule> editable_modules;  ///< By dotted name.
};

enum class Kind : std::uint8_t {
  python,    ///< An environment, site-packages, or wheels.
  programs,  ///< A build tree, a folder of binaries, or an image's own programs.
  files,     ///< Binaries named one by one.
};

struct Outline;

struct Environment {
  std::string name;  ///< For reports.
  Kind kind = Kind::python;
  std::string root;  ///< The folder that was named, or the prefix.
  std::shared_ptr<const source::Tree> tree;
  /// What the metadata says. The loader fills in the unknown parts from the binaries.
  Platform platform;
  /// Whether `tree` holds the system libraries too: true for an image, and for what is installed on this host.
  /// The loader still ignores this host's libraries when the binaries prove to be for another platform.
  bool has_system = false;
  bool on_host = false;  ///< Its paths are this machine's own.
  std::optional<Interpreter> python;
  std::map<std::string, std::string> variables;  ///< Set when the process starts.
  std::string working_folder;                    ///< Where an image's processes start; empty for any other target.
  std::vector<Package> packages;                 ///< Sorted by name; copied folders come last.
  /// Real paths of the target's ELF and Mach-O files, and of files that are named like libraries but empty or cut
  /// short. Sorted. System libraries are not listed: the loader finds those that are needed.
  std::vector<std::string> binaries;
  std::vector<Problem> problems;
  std::vector<Gap> gaps;
  std::unordered_map<std::string, std::size_t> owners;            ///< A real path, and its index in `packages`.
  std::map<std::string, std::size_t, std::less<>> owned_folders;  ///< Checkouts, which own whatever else is in them.
  std::vector<Overlap> overlaps;                                  ///< Sorted by path.
  std::vector<std::string> exclude;                               ///< The patterns of --exclude.
  std::shared_ptr<const Outline> outline;                         ///< What a Python environment was assembled from.

  /// The package that a real path belongs to, or null.
  [[nodiscard]] const Package* owner(std::string_view path) const;
  /// The path as a person would say it: from its site folder or from the root.
  [[nodiscard]] std::string short_path(std::string_view path) const;
  /// Whether a real path is part of Python's standard library.
  [[nodiscard]] bool is_standard(std::string_view path) const;
  /// Whether --exclude names the path or a folder above it.
  [[nodiscard]] bool excludes(std::string_view path) const;
};

/// macOS puts a file's attributes in ._NAME beside it, when it writes to an archive or a shared drive.
bool is_apple_double(std::string_view path);

}  // namespace linkclash::environment
