// Internal. A file that says what to install: requirements, a project, or a lock. Reading one runs nothing.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"

namespace linkclash::manifest {

enum class Kind : std::uint8_t { none, requirements, project, pylock, uv_lock, poetry_lock, conda, pixi_lock };

struct Requirement {
  std::string name;  ///< Normalised; empty for a bare URL.
  std::string text;  ///< As pip reads it.
  Location where;

  /// Whether it names one version, with `==`.
  [[nodiscard]] bool is_exact() const;
};

/// Something that only running a package's code could install.
struct Omission {
  std::string what;
  std::string reason;  ///< Reads on from `what`.
  Location where;
};

struct Manifest {
  std::string path;  ///< As the user named it.
  Kind kind = Kind::none;
  std::vector<Requirement> requirements;
  std::vector<Requirement> constraints;
  std::vector<std::string> options;  ///< Lines such as "--index-url URL". They may hold credentials.
  std::vector<Omission> omissions;
  bool is_complete = false;  ///< It pins all that it needs, so nothing is left to resolve.
  std::string project;       ///< Of uv's lock: the package that it was made for.
  std::vector<std::string> channels;
  std::vector<Requirement> conda_specs;

  /// The line that pins or asks for a package; null for one that only other packages ask for.
  [[nodiscard]] const Location* place_of(std::string_view package) const;
  /// Where a normalised name stands among the requirements, from 1; 0 for one that only other packages ask for.
  [[nodiscard]] std::ptrdiff_t position_of(std::string_view package) const;
};

/// The manifest that a target is, or for a project's folder the one that says most. Empty for any other target.
std::string manifest_in(const std::string& target);

/// Throws Error with the file and line of a fault.
Manifest read_manifest(const std::string& path);

/// The bounds that the pyproject.toml beside a lock declares, less its exact pins and its extras.
std::vector<Requirement> declared_beside(const Manifest& lock);

/// One requirement, as the command line gives it.
Requirement requirement_from(std::string_view text, Location where = {});

/// A requirements file's text with these packages pinned to these versions, and all else as it was.
std::string with_pins(std::string_view text, const std::map<std::string, std::string>& versions);

}  // namespace linkclash::manifest
