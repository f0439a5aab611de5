// Internal. What native code opens itself: as its instructions show, and as hints say.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "linkclash/binary/library_loads.hpp"
#include "linkclash/loader/catalog.hpp"
#include "linkclash/ruleset/hint.hpp"

namespace linkclash::process {

/// For one thread at a time.
class NativeLoads {
 public:
  NativeLoads(const loader::Catalog& catalog, std::span<const ruleset::LibraryHint> hints);

  /// Reads the code of the target's files in parallel. Without it, each is read when it is first asked for.
  void read_all() const;
  /// Empty for a file of the system, and for Python's own, whose calls are the imports and the ctypes loads.
  [[nodiscard]] std::span<const binary::LibraryLoad> of(const loader::File& file) const;
  /// The hints about a file, whatever the state of the process.
  [[nodiscard]] std::span<const ruleset::LibraryHint* const> hints_for(const loader::File& file) const;
  /// Whether some file of the target goes by the last part of this name.
  [[nodiscard]] bool is_in_target(std::string_view name) const;
  /// The libraries of a file's package that link back to it, and that nothing links. Builds for other Pythons are left
  /// out.
  [[nodiscard]] std::span<const loader::File* const> plug_ins_of(const loader::File& host) const;

 private:
  [[nodiscard]] std::vector<binary::LibraryLoad> read(const loader::File& file) const;

  const loader::Catalog& catalog_;
  std::span<const ruleset::LibraryHint> hints_;
  std::unordered_set<std::string> names_;
  mutable std::unordered_map<const loader::File*, std::vector<binary::LibraryLoad>> loads_;
  mutable std::unordered_map<const loader::File*, std::vector<const ruleset::LibraryHint*>> hinted_;
  mutable std::unordered_map<const loader::File*, std::vector<const loader::File*>> plug_ins_;
};

}  // namespace linkclash::process
