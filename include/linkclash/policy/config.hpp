// Internal. A project's settings, from linkclash.toml or [tool.linkclash]. docs/configuration.md describes the keys.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linkclash/linkclash.hpp"

namespace linkclash::policy {

/// A name that can only be checked once the rules are loaded, and where it was written: "FILE:LINE", or a flag.
struct Mention {
  std::string name;
  std::string place;
};

/// Accepts the findings that match every list which is not empty. One item of a list is enough.
struct Ignore {
  std::vector<Mention> rules;
  std::vector<std::string> packages;
  std::vector<std::string> paths;
  std::vector<std::string> symbols;
  std::vector<std::string> fingerprints;
  std::string reason;
  std::string expires;  ///< The last day that it holds, as YYYY-MM-DD.
  Location where;
};

/// One [[policy]] table: a user's own rule.
struct Demand {
  std::string rule;
  std::vector<Mention> libraries;  ///< Known libraries, or patterns for file names.
  std::string version;             ///< A range, as in ">=3.0, <4".
  std::vector<std::string> symbols;
  std::vector<std::string> packages;  ///< It applies to these only; with none, to all.
  std::vector<std::string> paths;
  std::optional<Severity> severity;
  std::string reason;
  Location where;
};

struct Config {
  std::string file;  ///< Empty when there is none.
  Options options;   ///< With paths taken from the file's folder.
  std::vector<Mention> select;
  std::vector<Mention> disabled;
  std::vector<std::pair<Mention, Severity>> severities;  ///< A later one wins.
  std::vector<Ignore> ignores;
  std::vector<Demand> demands;
  std::string fail_on;
  bool allow_incomplete = false;
  std::string baseline;
};

/// Throws Error with the file and line of a fault.
Config read_config(const std::string& path);
/// The first linkclash.toml, or pyproject.toml with [tool.linkclash], in `folder` or above it.
Config find_config(std::string folder);
/// An option that is given replaces the file's, except that variables add to them.
Options overlay(const Options& from_file, const Options& given);

}  // namespace linkclash::policy
