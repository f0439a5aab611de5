// Turns a target that has been recognised into an Environment.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interpreter.hpp"
#include "linkclash/environment/startup.hpp"
#include "linkclash/linkclash.hpp"
#include "linkclash/source/layer.hpp"
#include "packages.hpp"
#include "walk.hpp"

namespace linkclash::environment {

/// A target whose place is known, but whose files are not yet listed.
struct Outline {
  std::string name;
  std::string root;
  std::shared_ptr<const source::Layer> tree;
  Platform platform;
  bool has_system = false;
  bool on_host = false;
  std::optional<Interpreter> python;
  Variables variables;
  std::string working_folder;          ///< Empty for this process's own.
  std::vector<std::string> checkouts;  ///< --python-path, as real paths in the tree.
  Inventory inventory;                 ///< Packages that are known already, and problems so far.
  std::vector<Package> archives;       ///< The wheels or conda packages that were laid into the tree.
  PathChanges path_changes;
  Options options;  ///< Set by python_environment.
};

/// The outline's name, tree, variables and --exclude patterns, with no files yet.
Environment start_environment(const Outline& outline, Kind kind, const Options& options);
Environment python_environment(Outline outline, const Options& options);
/// Adds what a walk found, and keeps the binaries sorted.
void add_found(Found found, Environment& environment);
/// The folder on the module path that holds a file, such as site-packages/numpy; the file itself if there is none.
std::string top_folder(const Environment& environment, const std::string& path);
/// A checkout, named by its pyproject.toml or else by its folder.
Package checkout_package(const source::Tree& tree, const std::string& root);
/// The top of the project that a folder of a checkout belongs to; the folder itself if nothing marks one.
std::string project_root(const source::Tree& tree, const std::string& folder);

}  // namespace linkclash::environment
