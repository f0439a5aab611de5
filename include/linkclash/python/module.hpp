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
    import_module,    ///< `module`, after its parents.
    open_library,     ///< dlopen of `text`, a path or a bare name, with `flags`.
    set_flags,        ///< sys.setdlopenflags(`flags`)
    set_variable,     ///< os.environ[`text`] = `value`
    attempt,          ///< Runs `body`; if a native load in it fails, the rest is skipped and `fallback` runs.
    unresolved_load,  ///< A library is opened, but analysis cannot tell which. `text` is the expression.
    fork,             ///< os.fork, or a process pool that starts by forking.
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
  std::vector<Operation> body;
  std::vector<Operation> fallback;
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
  /// Libraries that its functions may open when called, and its forks. For the user's own source, imports too.
  std::vector<Operation> later;
  std::string problem;  ///< Why some of the source could not be read, with its line.
};

}  // namespace linkclash::python
