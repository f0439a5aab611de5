// Runs uv and micromamba, and keeps a folder for their work.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "linkclash/manifest/install.hpp"

namespace linkclash::manifest {

/// A folder that is removed when this object goes, or when the program ends in any way.
class Scratch {
 public:
  explicit Scratch(const std::string& parent);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string path(std::string_view name) const;
  /// Returns the file's path.
  std::string write(std::string_view name, const std::vector<std::string>& lines) const;

 private:
  std::string folder_;
  std::FILE* remover_ = nullptr;
};

/// In uv's cache unless `temp_dir` is given, so that files are linked and not copied.
std::shared_ptr<const Scratch> make_scratch(const std::string& temp_dir);

struct Reply {
  int status = 0;
  std::string output;
  std::string complaint;  ///< On one line, and with no credential.

  /// Whether uv found that no versions satisfy the requirements.
  [[nodiscard]] bool is_unsolvable() const;
};

/// Throws Error when the program is absent.
Reply run_engine(std::vector<std::string> command, const Scratch& scratch);

/// `uv pip` with a command, for the machine. uv finds the settings of the manifest's project.
std::vector<std::string> uv_pip(std::string_view command, const Manifest& manifest, const Machine& machine);

/// The options that let uv work with the first Python that it finds. It would otherwise ask every one on PATH for the
/// version wanted, which takes ten seconds with pyenv.
std::vector<std::string> any_python();

/// A complaint about the scratch copy of a lock, as one about the file that the user has.
std::string about_lock(const std::string& complaint, const std::string& path);

/// The package that a complaint says has no wheel to install, or empty.
std::string package_without_wheel(const std::string& complaint);

/// The options and requirements, as the lines of one file.
std::vector<std::string> lines_of(const Manifest& manifest, const std::vector<Requirement>& requirements);

}  // namespace linkclash::manifest
