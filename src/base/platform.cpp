#include "linkclash/base/platform.hpp"

#include <array>
#include <utility>

namespace linkclash {
namespace {

// The first spelling of each is the one that reports use.
constexpr auto arch_names = std::to_array<std::pair<std::string_view, Arch>>({
    {"x86_64", Arch::x86_64},
    {"amd64", Arch::x86_64},
    {"aarch64", Arch::aarch64},
    {"arm64", Arch::aarch64},
    {"i686", Arch::x86},
    {"i386", Arch::x86},
    {"386", Arch::x86},
    {"x86", Arch::x86},
    {"armv7l", Arch::arm},
    {"arm", Arch::arm},
    {"armhf", Arch::arm},
    {"ppc64", Arch::ppc64},
    {"ppc64le", Arch::ppc64le},
    {"ppc64el", Arch::ppc64le},
    {"powerpc64le", Arch::ppc64le},
    {"s390x", Arch::s390x},
    {"riscv64", Arch::riscv64},
    {"another architecture", Arch::other},
});

}  // namespace

std::string_view to_string(Arch arch) {
  for (const auto& [name, known] : arch_names) {
    if (known == arch) return name;
  }
  return "unknown";
}

std::string_view to_string(LoaderKind loader) {
  constexpr auto names = std::to_array<std::string_view>({"unknown", "glibc", "musl", "dyld", "Windows"});
  return names.at(static_cast<std::size_t>(loader));
}

Arch parse_arch(std::string_view name) {
  for (const auto& [known, arch] : arch_names) {
    if (known == name) return arch;
  }
  return Arch::unknown;
}

}  // namespace linkclash
