// Internal. A way for native code to get into a process.
#pragma once

#include <cstdint>
#include <string>

#include "linkclash/loader/catalog.hpp"
#include "linkclash/python/module.hpp"

namespace linkclash::process {

/// How sure it is that code gets to a file.
enum class Certainty : std::uint8_t {
  none,      ///< Nothing imports, opens or needs it.
  possible,  ///< A function may open it later, or it is a library that is there for outside callers.
  certain,   ///< An import, a program's start or a first call loads it; or it is a plug-in of a build tree.
};

struct Entry {
  enum class Kind : std::uint8_t {
    module,   ///< import `module`
    later,    ///< import `module`, then its `operation`; with a `file`, that is a load by the file's own code
    library,  ///< dlopen `file`
    program,  ///< start `file`
    script,   ///< run `module`, one of the user's own files, and call its functions
  };

  Kind kind = Kind::module;
  std::string name;  ///< As orders give it: a module's name, or a file's.
  Certainty reach = Certainty::certain;
  const environment::Package* package = nullptr;
  const python::Module* module = nullptr;
  const python::Operation* operation = nullptr;
  const loader::File* file = nullptr;
  OpenFlags flags;
  bool needs_front = false;  ///< Its package refuses to be imported before another, which is an entry too.
  bool is_guess = false;     ///< As Opening::is_guess.

  /// A module that its package does not offer to users, by Python's convention of a leading underscore.
  [[nodiscard]] bool is_private() const {
    return needs_front || (module != nullptr && name.find("._") != std::string::npos);
  }
};

}  // namespace linkclash::process
