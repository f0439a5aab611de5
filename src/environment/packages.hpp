// What each package manager records of the packages that it installed.
#pragma once

#include <string>
#include <vector>

#include "linkclash/environment/environment.hpp"

namespace linkclash::environment {

/// A package, and what only the set-up of its environment needs to know of it.
struct Installed {
  Package package;
  std::string metadata;  ///< The file that declares it.
  /// It owns all that is in these: the source of an editable install, or the modules of a package with no file list.
  std::vector<std::string> folders;
  std::string lost_source;  ///< The folder that an editable install was made from, if it is gone.
};

struct Inventory {
  std::vector<Installed> installed;
  std::vector<Problem> problems;
  std::vector<Gap> gaps;

  /// Reads packages in parallel. One that throws Error becomes a problem, and one with no name is dropped.
  void read_each(const source::Tree& tree, const std::vector<std::string>& paths,
                 Installed (*read)(const source::Tree&, const std::string&));
};

/// .dist-info, .egg-info and .egg-link
void read_python_packages(const source::Tree& tree, const std::string& site_folder, Inventory& inventory);
void read_conda_packages(const source::Tree& tree, const std::string& prefix, Inventory& inventory);
/// dpkg, apk and RPM. Only files that a process can load are listed.
void read_system_packages(const source::Tree& tree, Inventory& inventory);
void read_rpm_packages(const source::Tree& tree, Inventory& inventory);

/// The files of a RECORD, whose paths start at `site_folder`.
std::vector<PackageFile> parse_record(std::string_view text, std::string_view site_folder);
/// Those in a METADATA file.
std::vector<Requirement> declared_requirements(std::string_view metadata);
/// The expanded tags in a WHEEL file.
std::vector<std::string> declared_tags(std::string_view wheel);
/// A hexadecimal digest, as RECORD writes it.
std::string record_hash(std::string_view algorithm, std::string_view hexadecimal);
/// The source folder in a direct_url.json, or empty when the install is not editable.
std::string editable_folder(std::string_view direct_url);

/// A file or folder that Meson would install among the modules.
struct PlannedFile {
  std::string source;
  std::string place;  ///< From the site folder.
};

/// Reads Meson's intro-install_plan.json. Throws Error.
std::vector<PlannedFile> parse_install_plan(std::string_view text);

/// Moves the packages into the environment, and works out who owns each file.
void assign_owners(Inventory inventory, Environment& environment);

}  // namespace linkclash::environment
