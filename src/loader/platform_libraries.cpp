#include "linkclash/loader/platform_libraries.hpp"

#include <algorithm>
#include <array>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "windows_system.hpp"

namespace linkclash::loader {
namespace {

using namespace std::string_view_literals;

struct Guarantee {
  std::string_view pattern;
  std::string_view since = {};  ///< The first manylinux policy that has it, by glibc version.
};

// PEP 513, 571, 599 and 600, as auditwheel's policies apply them.
constexpr auto manylinux = std::to_array<Guarantee>({
    {"libc.so.6"},
    {"libm.so.6"},
    {"libdl.so.2"},
    {"librt.so.1"},
    {"libpthread.so.0"},
    {"libutil.so.1"},
    {"libnsl.so.1"},
    {"libresolv.so.2"},
    {"libanl.so.1"},
    {"libgcc_s.so.1"},
    {"libstdc++.so.6"},
    {"libatomic.so.1"},
    {"libz.so.1"},
    {"libX11.so.6"},
    {"libXext.so.6"},
    {"libXrender.so.1"},
    {"libICE.so.6"},
    {"libSM.so.6"},
    {"libGL.so.1"},
    {"libgobject-2.0.so.0"},
    {"libgthread-2.0.so.0"},
    {"libglib-2.0.so.0"},
    {"ld-linux*.so.?"},
    {"ld64.so.?"},
    {"libexpat.so.1", "2.12"},
    {"libmvec.so.1", "2.24"},
});

// PEP 656.
constexpr std::array musllinux{"libc.so"sv, "libc.musl-*.so.1"sv, "ld-musl-*.so.1"sv, "libz.so.1"sv};

// What the NVIDIA container toolkit, and the drivers of AMD and Intel, put on a machine.
constexpr std::array gpu_drivers{
    "libcuda.so*"sv,     "libcudadebugger.so*"sv, "libnvidia-*.so*"sv,  "libnvcuvid.so*"sv, "libnvoptix.so*"sv,
    "lib*_nvidia.so*"sv, "libdxcore.so*"sv,       "libnvrm_*.so*"sv,    "libnvdla_*.so*"sv, "libnvcudla.so*"sv,
    "libamdocl64.so*"sv, "libze_intel_gpu.so*"sv, "libze_loader.so*"sv, "libigdrcl.so*"sv,
};

constexpr std::array mac_package_prefixes{"/opt/homebrew"sv, "/usr/local"sv, "/opt/local"sv, "/opt/sw"sv, "/sw"sv};

template <typename Patterns>
bool matches_one_of(const Patterns& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(), [&](auto pattern) { return matches_pattern(pattern, name); });
}

}  // namespace

bool is_platform_library(const Platform& platform, std::string_view name) {
  if (platform.loader == LoaderKind::dyld) return is_within(name, "/usr/lib") || is_within(name, "/System/Library");
  if (platform.loader == LoaderKind::windows) return is_in_system32(name) || matches_pattern("python3*.dll", name);
  if (platform.loader == LoaderKind::musl) return matches_one_of(musllinux, name);
  return std::any_of(manylinux.begin(), manylinux.end(), [&](const Guarantee& library) {
    return matches_pattern(library.pattern, name) && (platform.version.empty() || library.since.empty() ||
                                                      compare_versions(platform.version, library.since) >= 0);
  });
}

bool is_gpu_driver(std::string_view name) { return matches_one_of(gpu_drivers, base_name(name)); }

std::string_view mac_package_prefix(std::string_view path) {
  for (const std::string_view prefix : mac_package_prefixes) {
    if (is_within(path, prefix)) return prefix;
  }
  return {};
}

}  // namespace linkclash::loader
