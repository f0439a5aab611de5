// Where a Python installation keeps things, worked out as its start-up code does but without running it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

using Variables = std::map<std::string, std::string>;

/// "python", "python3.12", "python3.13t", "pypy3"
bool is_named_like_python(std::string_view path);

// These fill in all but what .pth files add and the extension suffixes. `variables` locate the user's own site folder.
std::optional<Interpreter> python_of_prefix(const source::Tree& tree, const std::string& prefix,
                                            const Variables& variables);
std::optional<Interpreter> python_of_executable(const source::Tree& tree, const std::string& executable,
                                                const Variables& variables);
/// The installation that the folder is part of, or else one of which nothing more is known.
Interpreter python_of_site_folder(const source::Tree& tree, const std::string& folder, const Variables& variables);

/// Whether the text of a pyvenv.cfg lets the environment use its base installation's packages.
bool includes_system_packages(std::string_view settings);

/// The real paths of a prefix's site folders, for every version of Python.
std::vector<std::string> site_folders_in(const source::Tree& tree, const std::string& prefix);
/// Whether a folder has distributions installed directly in it.
bool holds_distributions(const source::Tree& tree, const std::string& folder);

/// Fills in the extension suffixes and, where no interpreter tells them, the platform and Python's version.
void infer_platform(Environment& environment, Interpreter& python);

/// The active virtual or conda environment, the project's .venv, or else python3 on PATH. Throws Error when there is
/// none.
std::string active_python(const source::Tree& host);

}  // namespace linkclash::environment
