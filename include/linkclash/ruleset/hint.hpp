// Internal. Loads that no parser can see. A hint states a fact about loading, never a verdict.
#pragma once

#include <string>
#include <vector>

namespace linkclash::ruleset {

/// A native library that opens others when it is first called. Of the hints that match a file, the first one applies.
struct LibraryHint {
  std::string library;                 ///< A pattern for its file name.
  std::vector<std::string> exports;    ///< It must define all of these.
  std::string if_loaded;               ///< A SONAME that must be in the process.
  std::string if_variable;             ///< KEY=VALUE that must be set, in any letter case.
  std::vector<std::string> names;      ///< For the loader to search for. These lists are opened in order.
  std::vector<std::string> opens;      ///< Patterns for paths from its folder; the first match of each.
  std::vector<std::string> opens_all;  ///< Every match of each.
  std::string folder_variable;         ///< When it is set, it names the folder in which to match them instead.
  bool global = false;
  bool only_if_asked = false;  ///< Many users of the library never make it open them.
  std::string reason;
};

/// A Python module whose import does more than its source shows.
struct ModuleHint {
  std::string module;
  std::vector<std::string> imports;
  std::vector<std::string> opens;  ///< Patterns for paths from the module's folder.
  std::vector<std::string> names;  ///< For the loader to search for. It survives their absence.
  std::string if_variable;         ///< KEY=VALUE that must be set for `names`.
  std::vector<std::string> calls;  ///< Patterns for the names of loaded libraries that it calls.
  bool global = false;
  bool later = false;  ///< On use, not at import.
  std::string reason;
};

}  // namespace linkclash::ruleset
