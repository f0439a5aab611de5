// The public interface of linkclash: options in, report out. Every other header here is internal.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace linkclash {

enum class Severity : std::uint8_t { note, warning, error };
enum class Confidence : std::uint8_t { low, medium, high };

struct Location {
  std::string file;
  int line = 0;
};

/// How a file gets into the process: "import a", "a/_core.so", "a.libs/libb.so".
struct Chain {
  std::vector<std::string> steps;
  std::string remark;  ///< "loaded first, wins"
};

/// One labelled line of evidence, such as "global" and the source line that made a library so.
struct Detail {
  std::string label;
  std::string text;
};

/// Why a finding has its severity, in a form that a maintainer can check.
struct Witness {
  std::string conflict;           ///< "proven", "indicated" or "none".
  std::string reach;              ///< "at load", "on use", "unknown" or "never".
  std::vector<std::string> path;  ///< The calls that lead there, outermost first; may be empty.
  std::string difference;         ///< The two things that differ; may be empty.
};

struct Finding {
  std::string rule;
  Severity severity = Severity::note;
  Confidence confidence = Confidence::high;
  std::string message;
  std::string effect;  ///< What the user will see happen.
  std::string fix;
  /// Identifies the cause. It survives a moved environment, a rebuild and auditwheel's hash suffixes.
  std::string fingerprint;
  std::vector<std::string> packages;
  std::vector<std::string> files;
  std::vector<std::string> symbols;    ///< Mangled, and without versions.
  std::vector<std::string> bad_order;  ///< Modules, first import first.
  std::vector<std::string> safe_order;
  bool every_order_fails = false;
  std::vector<Chain> chains;
  std::vector<Detail> details;
  std::optional<Location> location;             ///< The line of the user's own source that triggers it.
  std::string environment;                      ///< Which of the report's environments it is in.
  std::map<std::string, std::string> versions;  ///< Of `packages`, where known.
  std::optional<Witness> witness;               ///< Nothing for a finding of the user's own policy.
  /// What findings that were merged into this one, or an earlier release, called the same cause.
  std::vector<std::string> former_fingerprints;
};

/// A library that a file is (shared) or embeds (static).
struct Component {
  std::string name;
  std::string version;  ///< Empty when unknown.
  bool is_static = false;
  bool exported = true;
  std::string path;
  std::string package;
};

/// What one audited environment held.
struct Summary {
  std::string name;
  std::string description;  ///< "CPython 3.12, glibc 2.36, x86-64"
  std::size_t packages = 0;
  std::size_t binaries = 0;
};

struct Report {
  std::vector<Summary> environments;
  std::vector<Finding> findings;  ///< Most severe first.
  std::vector<Component> components;
  std::vector<std::string> unread;  ///< Files that something can load, but that could not be read.
  std::size_t suppressed = 0;       ///< Findings that an ignore or the baseline removed.

  [[nodiscard]] bool complete() const { return unread.empty(); }
};

struct Options {
  std::vector<std::string> targets;  ///< None: the active environment, else that of python3 on PATH.
  std::vector<std::string> python_path;
  std::vector<std::string> variables;  ///< KEY=VALUE
  std::vector<std::string> mounts;     ///< HOST:INSIDE
  std::vector<std::string> sources;    ///< The user's own scripts, tests and notebooks.
  std::vector<std::string> provided;   ///< Libraries that arrive at run time; patterns with * and ?.
  std::vector<std::string> exclude;    ///< Paths to leave out; patterns with * and ?.
  std::vector<std::string> rule_folders;
  std::string platform;  ///< Of a multi-platform image, as in linux/arm64.
  std::string temp_dir;
  /// What to install a manifest for, as uv spells it: "3.12"; "linux", "macos" or a triple. None: this machine's.
  std::vector<std::string> python_versions;
  std::vector<std::string> python_platforms;
  /// Requirements, or @STACK, to install beside each wheel of the targets. Only what involves the wheel is reported.
  std::vector<std::string> against;
};

/// Audits the targets and runs none of them. Throws std::runtime_error when no audit can be done.
Report scan(const Options& options);

/// The document that `linkclash scan --format json` prints.
std::string to_json(const Report& report);

}  // namespace linkclash
