// One reader for each format. Each adds to the manifest, and throws Error with the file and line of a fault.
#pragma once

#include <string>

#include "linkclash/manifest/manifest.hpp"

namespace linkclash::manifest {

/// In UTF-8, with no byte order mark and with LF for line ends. PowerShell's `pip freeze >` writes UTF-16.
std::string read_text(const std::string& path);
/// An absolute path, from the folder of `file`.
std::string beside(const std::string& file, std::string_view path);

void read_requirements(const std::string& path, bool as_constraints, Manifest& manifest, int depth = 0);
/// One logical line of a requirements file.
void add_line(std::string_view line, const Location& where, bool as_constraint, Manifest& manifest, int depth = 0);
void read_project(const std::string& path, const std::vector<std::string>& extras, Manifest& manifest, int depth = 0);
void read_lock(Manifest& manifest);
void read_conda_file(Manifest& manifest);
/// `subdir` is conda's name for the platform.
void read_pixi_lock(const std::string& subdir, Manifest& manifest);

/// A pylock.toml without these packages and those with no wheel, which become omissions. Its paths are absolute.
std::string installable_pylock(const std::string& path, const std::string& folder,
                               const std::vector<std::string>& left_out, Manifest& manifest);

}  // namespace linkclash::manifest
