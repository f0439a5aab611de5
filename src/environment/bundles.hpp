// Wheels and conda packages: what each one installs, and which of them can be installed together.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "linkclash/environment/environment.hpp"
#include "linkclash/environment/tags.hpp"
#include "linkclash/source/archive.hpp"

namespace linkclash::environment {

/// An unpacked wheel or conda package.
struct Bundle {
  Package package;  ///< Its files are named as in the archive.
  std::string normal_name;
  std::vector<Tag> tags;  ///< For a conda package, those that a wheel for the same Python and platform would have.
  std::shared_ptr<const source::Archive> archive;

  /// Where a member is installed; empty for one that is not.
  [[nodiscard]] std::string place(std::string_view member, std::string_view prefix, std::string_view site) const;
  [[nodiscard]] bool fits(const std::vector<Tag>& others) const;
};

/// Bundles that were named together, or that lie in one folder.
struct BundleSet {
  std::string name;
  std::vector<Bundle> bundles;
  std::vector<Problem> problems;
  std::vector<Gap> gaps;  ///< Those for another system.
};

struct BundlePaths {
  std::string name;
  std::vector<std::string> paths;
};

std::vector<BundleSet> open_bundles(const source::Tree& host, const std::vector<BundlePaths>& sets,
                                    const std::string& temp_dir);

using Group = std::vector<const Bundle*>;

struct Grouping {
  std::vector<Group> groups;
  std::vector<Gap> gaps;           ///< Say so, if some bundles that could be installed together share no group.
  std::set<const Bundle*> common;  ///< Those that tell no group from another.
};

/// Groups that one Python could install, with one bundle of each distribution. Each bundle is in at least one.
Grouping group_bundles(Group bundles);

/// Reads a conda package's info/index.json and info/paths.json.
void describe_conda_package(std::string_view index, std::string_view paths, Bundle& bundle);

}  // namespace linkclash::environment
