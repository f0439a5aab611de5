// Internal. Works out what each module of an environment does on import, without running any.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/binary/object_cache.hpp"
#include "linkclash/environment/environment.hpp"
#include "linkclash/python/module.hpp"
#include "linkclash/ruleset/hint.hpp"

namespace linkclash::python {

/// Whether pytest collects a file by default.
bool is_test_file(std::string_view path);

/// Analyses on demand, and is for one thread at a time. A module that it returns is complete, as is each that this
/// one imports, and they live as long as this object.
class Modules {
 public:
  /// The environment must have an interpreter, and `platform` is its completed platform.
  Modules(const environment::Environment& environment, const Platform& platform, const binary::ObjectCache& objects,
          std::span<const ruleset::ModuleHint> hints);
  ~Modules();

  /// The module that `import name` gives; of kind `missing` when there is none.
  const Module& find(std::string_view name);
  /// What the interpreter does before the first line of a program: site, .pth lines and sitecustomize.
  const Module& startup();
  /// Reads and parses, on all cores, what `entries` will ask for. The analysis itself takes one.
  void read_ahead();
  /// The ways into the native code of one of the environment's packages, as users would import them: its top-level
  /// modules, and then for each extension module or library that those do not load, the nearest public module that
  /// does, or else the extension module itself. Empty for a package with no native file that opens none either.
  std::vector<const Module*> entries(const environment::Package& package);
  /// A script, test file or notebook of the user's, by its path in the tree.
  const Module& script(std::string_view path);
  /// Every module analysed so far, by id.
  [[nodiscard]] std::vector<const Module*> analysed() const;
  /// What those modules and scripts need that could not be searched, or is not installed.
  [[nodiscard]] std::vector<environment::Gap> gaps() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::python
