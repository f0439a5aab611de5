// Internal. The files of rules/abi/: what separately built files must agree on, outside the symbol table.
// docs/writing-rules.md describes the keys.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "linkclash/base/name.hpp"
#include "linkclash/ruleset/regex.hpp"

namespace linkclash::ruleset {

/// A function that is given the version of its caller's headers, and refuses any but its own.
struct VersionCheck {
  std::string library;
  std::vector<Name> calls;
  std::vector<std::int64_t> arguments;  ///< From 0: a text, a packed number, or one for each part.
  std::vector<std::int64_t> places;
  std::size_t equal_parts = 1;
  Regex own;    ///< Finds the library's side in its constants, when that is not its release.
  Regex exact;  ///< The releases that want every part equal.
  std::string effect;
};

/// A Python package's C API. It refuses modules that were built for its old generation, or for a later level.
struct Interface {
  std::string name;
  std::string module;
  std::string used;      ///< A string that every user holds,
  std::string current;   ///< and one that only those built for the new generation do.
  std::string provider;  ///< The extension module that only the new generation has.
  std::string effect;
  bool on_use = false;                     ///< A module fetches it when it first needs it, and not at import.
  std::string level_text;                  ///< Part of the complaint that a user formats with the level that it needs.
  std::vector<std::string> level_headers;  ///< From the module's folder. One of them states the level that it offers,
  Regex level;                             ///< in hexadecimal.
};

/// Compiler options that change how a header lays out or allocates its types.
struct LayoutFlag {
  std::string name;
  std::vector<std::string> headers;                ///< Patterns. With none, it concerns all code.
  std::vector<std::vector<std::string>> settings;  ///< Patterns for options. The first list that matches decides.
  bool is_cxx = true;                              ///< It matters only to calls of C++ functions.
};

/// A binding library's table of C++ types, which all modules with one identity share.
struct TypeTable {
  std::string name;
  std::string imports;  ///< A function that every such module imports.
  Regex identity;
  std::string registrar;  ///< Part of a string that only the registering function uses.
  std::uint8_t local_bit = 0;
  bool is_fatal = true;
  std::string effect;
  Regex keys;  ///< In place of `registrar`, where types are known by strings. Its group is the class's own name,
  std::string binder;  ///< and a module that binds the class has a function of that name with this ending.
};

/// An environment variable that tells a library where its plug-ins or its data are.
struct SteeringVariable {
  std::string name;
  std::string library;
  bool names_plug_ins = false;
  bool reads_older = false;  ///< A release can do with the data of an earlier one.
  std::string effect;
};

/// The C library unwinds threads with one library, whatever the rest of the process is bound to.
struct Unwinder {
  std::string library;  ///< Its name, less hash and suffix.
  Name personality;
  std::vector<Name> calls;  ///< Those with which the personality routine reads a frame.
  std::vector<Name> forced_by;
};

/// A runtime that is too old for what a later compiler leaves to it, though it has every export.
struct RuntimeFloor {
  std::string library;  ///< A pattern for its name, in lower case.
  std::string since;    ///< The linker's version from which users need this version of it.
  Name imports;
  Name without;  ///< A user that imports this too was built to cope.
  std::string effect;
  std::string upstream;
};

class Table;

struct Abi {
  std::vector<VersionCheck> version_checks;
  std::vector<Interface> interfaces;
  std::vector<LayoutFlag> flags;
  std::vector<TypeTable> type_tables;
  std::vector<SteeringVariable> variables;
  std::vector<Unwinder> unwinders;
  std::vector<RuntimeFloor> runtime_floors;

  /// The names of the lists, as a file spells them.
  static const std::vector<std::string_view>& keys();
  /// Throws Error with the file and line of a fault.
  void add(const Table& file);
};

}  // namespace linkclash::ruleset
