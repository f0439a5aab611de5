// Internal. What a process runs on, and how it opens libraries.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace linkclash {

enum class Arch : std::uint8_t { unknown, x86_64, aarch64, x86, arm, ppc64, ppc64le, s390x, riscv64, other };
enum class LoaderKind : std::uint8_t { unknown, glibc, musl, dyld, windows };

std::string_view to_string(Arch arch);
std::string_view to_string(LoaderKind loader);
/// Knows the spellings of uname, wheel tags, Debian and OCI: "arm64" and "aarch64" are one.
Arch parse_arch(std::string_view name);

struct Platform {
  LoaderKind loader = LoaderKind::unknown;
  Arch arch = Arch::unknown;
  std::string version;  ///< Of glibc, musl or macOS; empty when unknown.
};

/// The mode of a dlopen call. The default is RTLD_NOW alone, as Python's import uses it.
struct OpenFlags {
  bool global = false;
  bool local = false;  ///< RTLD_LOCAL was given, which only dyld tells from the default.
  bool lazy = false;
  bool deepbind = false;
  bool noload = false;
  bool searches_path = false;  ///< Windows: the old search, through PATH, in place of the folders that were added.

  friend bool operator==(OpenFlags, OpenFlags) = default;
  friend OpenFlags operator|(OpenFlags a, OpenFlags b) {
    return {a.global || b.global,     a.local || b.local,   a.lazy || b.lazy,
            a.deepbind || b.deepbind, a.noload || b.noload, a.searches_path || b.searches_path};
  }
};

}  // namespace linkclash
