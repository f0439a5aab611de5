// Internal. A Python module, reduced to the operations that affect which native files a process holds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "linkclash/base/name.hpp"
#include "linkclash/base/platform.hpp"

namespace linkclash::python {

struct Module;

struct SourceLine {
  Name file;  ///< A path in the environment's tree.
  int line = 0;
};

struct Operation {
  enum class Kind : std::uint8_t {
    import_module,  ///< `module`, after its parents.
    open_library,  ///< dlopen of `text`, a path or a bare name, with `flags`. `value` may be a KEY=VALUE that it needs.
    call_library,  ///< The first call of each library that matches `text`; with a `value`, of those that package
                   ///< loaded.
    add_folder,    ///< os.add_dll_directory(`text`)
    set_flags,     ///< sys.setdlopenflags(`flags`)
    set_variable,  ///< os.environ[`text`] = `value`
    attempt,       ///< Runs `body`; if a native load in it fails, the rest is skipped and `fallback` runs.
    unresolved_load,  ///< A library is opened, but analysis cannot tell which. `text` is the expression.
    fork,             ///< os.fork, or a process pool that starts by forking.
    sequence,         ///< Runs `body`: operations that may happen later, but only together.
  };

  Kind kind = Kind::import_module;
  SourceLine where;
  const Module* module = nullptr;
  std::string text;
  std::string value;
  OpenFlags flags;
  /// set_flags: `flags` adds to those in force when this module began, as saved by sys.getdlopenflags.
  bool relative = false;
  bool only_if_unset = false;  ///< set_variable: os.environ.setdefault
  /// Not 0 when a guess decided it. A `later` operation with the same number is another way that the import may go:
  /// it runs in place of those of `at_import`. A process takes one way at each choice, so alternatives never meet.
  std::uint32_t choice = 0;
  std::vector<Operation> body;
  std::vector<Operation> fallback;
};

/// A place where analysis stopped, and that may hide a load.
struct Unfollowed {
  enum class Kind : std::uint8_t {
    library,    ///< A library may be opened, and which one is not known.
    guess,      ///< Which library is opened rests on a guess.
    flags,      ///< sys.setdlopenflags is given flags that are not known.
    import,     ///< An import whose name is not known, or that may or may not be made.
    code,       ///< Code that is not known runs, or is handed something that loads.
    budget,     ///< Code that loads or imports was cut short.
    unvisited,  ///< A module that opens a library, and that no entry was seen to import.
  };

  Kind kind = Kind::library;
  SourceLine where;
  std::string text;  ///< The expression or the module, as written.
  bool may_be_global = false;
  bool is_own = false;     ///< In the user's source.
  bool at_import = false;  ///< The import gets there; otherwise only a later call may.
};

struct Module {
  enum class Kind : std::uint8_t { source, extension, namespace_package, missing };

  std::uint32_t id = 0;  ///< Counts from 0, to index tables with.
  Kind kind = Kind::missing;
  std::string name;
  std::string path;
  const Module* parent = nullptr;
  /// What importing it does, in order, including what the functions that it calls do. For an extension: what it does
  /// once its file is loaded. It does not depend on what was imported before.
  std::vector<Operation> at_import;
  /// Libraries that its functions may open when called, flags that they may set, and its forks; also what its import
  /// may do instead, where a guess went the other way. For the user's own source, imports too.
  std::vector<Operation> later;
  std::string problem;     ///< Why some of the source could not be read, with its line.
  bool is_unread = false;  ///< None of it could be, so the audit is incomplete.
  std::vector<Unfollowed> unfollowed;
};

}  // namespace linkclash::python
