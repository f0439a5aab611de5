// Internal. Whether two files hold different releases of a library, told from signatures, names and exports.
#pragma once

#include <string>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// What the signatures say of a library's release in two files.
struct Releases {
  const ruleset::Library* library = nullptr;
  std::string one;
  std::string other;

  [[nodiscard]] bool known() const { return !one.empty() && !other.empty(); }
  [[nodiscard]] bool differ() const;
  /// They differ in a part of the version that the library's ABI depends on.
  [[nodiscard]] bool incompatible() const;
};
/// The part of a SONAME that changes with the ABI: 5 for libhwloc.so.5. Empty when it has none.
std::string abi_number(const loader::File& file);

Releases releases_of(const Context& context, const ruleset::Library* library, const loader::File& one,
                     const loader::File& other);

/// Whether the names of two files end in the same full version, as in .so.7.8.1.
bool name_one_release(const loader::File& one, const loader::File& other);

/// Compares what two files export in the C++ namespace of `sample`. Empty when the copies look like one release, and
/// otherwise the counts in words.
std::string difference_in_names(const Context& context, const loader::File& one, const loader::File& other,
                                Name sample);

}  // namespace linkclash::facts
