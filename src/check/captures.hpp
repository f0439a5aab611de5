// References that land in another owner's file, though the name has more than one definition in the process.
#pragma once

#include <string_view>
#include <vector>

#include "linkclash/check/context.hpp"

namespace linkclash::check {

struct Capture {
  loader::Index from = loader::none;
  loader::Index to = loader::none;
  const loader::File* victim = nullptr;
  const loader::File* captor = nullptr;
  std::vector<const loader::Binding*> bindings;  ///< Each names a symbol that the victim defines itself.
};

/// One for each file of the target, and each file of another owner that takes the place of its own definitions.
std::vector<Capture> captures_in(const process::Process& process);

/// How far two files export the same names of one C++ library. Two copies of one release agree on nearly all.
struct Overlap {
  std::size_t shared = 0;
  std::size_t smaller = 0;        ///< How many the file with fewer has.
  std::size_t least_percent = 0;  ///< What copies of one release reach.

  [[nodiscard]] bool suggests_two_versions() const { return shared * 100 < smaller * least_percent; }
};
/// Compares the library of `sample`.
Overlap name_overlap(const component::Components& components, const binary::Object& one, const binary::Object& other,
                     Name sample);

/// What the signatures say of the library that a symbol belongs to, in two files.
struct Versions {
  const ruleset::Library* library = nullptr;
  std::string one;
  std::string other;

  [[nodiscard]] bool known() const { return !one.empty() && !other.empty(); }
  [[nodiscard]] bool differ() const;
  /// They differ in a part of the version that the library's ABI depends on.
  [[nodiscard]] bool incompatible() const;
};
Versions versions_of(const component::Components& components, const ruleset::Library* library, const loader::File& one,
                     const loader::File& other);

}  // namespace linkclash::check
