// Internal. Finds the ways into an environment, and builds processes from them.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "linkclash/process/process.hpp"
#include "linkclash/python/modules.hpp"
#include "linkclash/ruleset/rule_set.hpp"

namespace linkclash::process {

/// For one thread at a time. Entries live as long as it does.
class Simulator {
 public:
  /// `modules` is null for an environment with no Python.
  Simulator(const loader::Catalog& catalog, python::Modules* modules, const ruleset::RuleSet& rules);
  ~Simulator();

  /// Does the part of `entries` that leaves the catalog alone, so that another thread can use that meanwhile.
  void analyse_modules();
  /// What native code opens itself.
  [[nodiscard]] const NativeLoads& native() const;

  /// Every way in: modules, later loads, libraries that nothing needs, and the programs of a build tree or image.
  std::span<const Entry* const> entries();
  /// The entry for `import name`, or for the binary of that name. Throws Error when there is neither.
  const Entry& entry_named(std::string_view name);
  /// The entry for one of the user's own files.
  const Entry& script(std::string_view path);

  /// The process before any entry: the interpreter after its start-up, or an empty host.
  const Process& base();
  /// The process after these entries, in order. A program can only come first.
  Process load(std::span<const Entry* const> order);
  /// The same, after each library has also been called.
  Process run(std::span<const Entry* const> order);
  /// `run` of one entry, kept.
  const Process& alone(const Entry& entry);

  /// The entries that load a file on their own, the one to name in a report first.
  std::span<const Entry* const> entries_loading(const loader::File& file);
  /// Counts loads that fail, too.
  Certainty reach(const loader::File& file);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::process
