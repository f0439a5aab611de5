// A package's files, sorted by what an import can do with them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "machine/part.hpp"

namespace linkclash::python {

struct ModuleFile {
  std::string name;
  std::string_view path;
};

/// Tests are left out.
struct PackageFiles {
  std::vector<ModuleFile> sources;
  std::vector<ModuleFile> extensions;
  std::vector<std::string_view> libraries;

  [[nodiscard]] bool is_native() const { return !extensions.empty() || !libraries.empty(); }
  /// A namespace such as `google` is shared, so the package starts below it. Private modules count only when there
  /// are no others.
  [[nodiscard]] std::vector<std::string> top_modules(const Finder& finder) const;
};

/// Thread-safe.
PackageFiles files_of(const environment::Package& package, const Installation& target);

bool is_public(std::string_view module);

}  // namespace linkclash::python
