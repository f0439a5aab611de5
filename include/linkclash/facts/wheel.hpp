// Internal. A wheel that was named as a target, as the release checks see it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "linkclash/environment/tags.hpp"
#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// A library that one of the wheel's files needs.
struct WheelNeed {
  const loader::File* from = nullptr;
  const binary::Need* need = nullptr;
  const loader::File* found = nullptr;  ///< Null when the loader finds nothing.
};

class Wheel {
 public:
  Wheel(const Context& context, const environment::Package& package, std::vector<const loader::File*> files,
        std::vector<const process::Entry*> entries);

  [[nodiscard]] const environment::Package& package() const { return *package_; }
  /// Its executables and shared objects, sorted by path.
  [[nodiscard]] const std::vector<const loader::File*>& files() const { return files_; }
  /// One tag for each kind of system and architecture, with the oldest version promised there.
  [[nodiscard]] const std::vector<environment::Tag>& promises() const { return promises_; }
  /// The promise that a file was built to keep, or null when it is for some other platform.
  [[nodiscard]] const environment::Tag* promise_for(const loader::File& file) const;
  /// Whether the tags promise more than the machine that built it, as manylinux does and linux_x86_64 does not.
  [[nodiscard]] bool is_portable() const;
  /// The needs of its files for a promised platform. A library's are resolved as they are when its users load it.
  [[nodiscard]] std::vector<WheelNeed> needs() const;
  /// Whether the wheel is of no use when these files cannot load. It can do without an optional back end, a module
  /// that has a fallback, or one of several alternatives.
  [[nodiscard]] bool is_broken_without(const std::vector<const loader::File*>& files) const;

 private:
  using Files = std::set<const loader::File*>;

  /// Each is a file with all that it needs.
  struct Uses {
    std::vector<Files> required;
    std::vector<Files> alternatives;  ///< The wheel needs some of these, and nothing shows which.
  };

  [[nodiscard]] Uses find_uses() const;
  void find_opened(Files& unguarded, Files& guarded) const;

  Context context_;
  const environment::Package* package_;
  std::vector<const loader::File*> files_;
  std::vector<const process::Entry*> entries_;
  std::vector<environment::Tag> promises_;
  mutable std::optional<Uses> uses_;
};

/// Those that hold native code. Installed packages are no wheels.
const std::vector<Wheel>& wheels_of(const Context& context);

bool is_extension_module(const loader::File& file);
/// Takes a SONAME or an install name. The libraries of PyPy count too.
bool is_python_library(std::string_view name);
/// Whether a library is named after a distribution, as libtorch_cpu is after torch, or libhighs after highspy.
bool is_named_after(std::string_view library, std::string_view distribution);

}  // namespace linkclash::facts
