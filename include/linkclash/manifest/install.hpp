// Internal. Installs a manifest into a scratch folder with uv or micromamba. They build nothing and run no script.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linkclash/manifest/manifest.hpp"

namespace linkclash::manifest {

/// Each may be empty, for this machine's.
struct Machine {
  std::string python;
  std::string platform;
  std::string interpreter;  ///< The Python to audit with, which is never run.
};

class Scratch;

struct Installation {
  Manifest manifest;  ///< Its omissions include the packages that turned out to have no wheel.
  Machine machine;
  std::string folder;  ///< To audit.
  std::string prefix;  ///< Where the wheels' data files went.
  std::string site;    ///< Where their modules went.
  std::shared_ptr<const Scratch> scratch;
  bool is_for_this_machine = false;  ///< So it meets this system's libraries, even if that Python is not installed.
  std::vector<std::string> wheel_command;         ///< What installed the wheels; empty if there are none.
  std::map<std::string, std::string> lent_names;  ///< The links that it needs while it runs, with their targets.

  /// "requirements.txt (Python 3.12, macos)"
  [[nodiscard]] std::string name() const;
  /// uv installs all at once, so chance decides whose copy of a shared path stays. This installs the packages again one
  /// by one: those that the manifest does not list, and then the others in its order.
  void install_in_order(std::vector<std::string> packages) const;
};

/// Throws Error when the engine is absent or fails. No message holds a credential.
Installation install(Manifest manifest, const Machine& machine, const std::string& temp_dir);

using Versions = std::map<std::string, std::string>;

/// Asks uv about releases, and downloads only their metadata. Yanked ones and pre-releases are never offered.
class Resolver {
 public:
  Resolver(Manifest manifest, Machine machine, const std::string& temp_dir);

  /// The releases after a version, or before it, nearest first.
  std::vector<std::string> releases(const std::string& package, const std::string& version, bool later,
                                    std::size_t most);
  /// The packages of which the index has no wheel in that version.
  std::vector<std::string> lacking(const Versions& versions);
  /// A requirement by which uv takes a package in this version, with these needs, and asks no index for it.
  [[nodiscard]] std::string stand_in(const std::string& package, const std::string& version,
                                     const std::vector<std::string>& needs) const;
  /// What satisfies the requirements with `wanted`, and keeps as much of `current` as it can. Nothing if none does.
  std::optional<Versions> resolve(const std::vector<std::string>& requirements, const Versions& current,
                                  const Versions& wanted);

 private:
  std::optional<Versions> compile(const std::vector<std::string>& requirements, std::vector<std::string> arguments);

  Manifest manifest_;
  Machine machine_;
  std::shared_ptr<const Scratch> scratch_;
};

}  // namespace linkclash::manifest
