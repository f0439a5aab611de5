// Internal. Loads that no parser can see. A hint states a fact about loading, never a verdict.
#pragma once

#include <string>
#include <vector>

namespace linkclash::ruleset {

/// A native library that opens others when it is first called. Of the hints that match a file, the first one applies.
struct LibraryHint {
  std::string library;               ///< A pattern for its file name.
  std::vector<std::string> exports;  ///< It must define all of these.
  std::string if_loaded;             ///< A SONAME that must be in the process.
  std::string if_variable;           ///< KEY=VALUE that must be set, in any letter case.
  std::vector<std::string> opens;    ///< Patterns for file names beside it, in order.
  bool global = false;
  std::string reason;
};

/// A Python module whose import does more than its source shows.
struct ModuleHint {
  std::string module;
  std::vector<std::string> imports;
  std::vector<std::string> opens;  ///< Patterns for paths from the module's folder.
  bool global = false;
  bool later = false;  ///< On use, not at import.
  std::string reason;
};

}  // namespace linkclash::ruleset
