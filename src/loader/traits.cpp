#include "linkclash/loader/traits.hpp"

#include "linkclash/base/text.hpp"

namespace linkclash::loader {
namespace {

std::string cannot_open(std::string_view name) { return concat(name, ": cannot open shared object file"); }

constexpr Traits glibc = {
    .interposes = true,
    .merges_unique = true,
    .checks_versions = true,
    .has_tls_surplus = true,
    .guards_stack = true,
    .triple = "unknown-linux-gnu",
    .missing_symbol_complaint = "undefined symbol",
    .system = "Linux",
    .static_tls_complaint = "cannot allocate memory in static TLS block",
    .hiding_flag = "-Wl,--exclude-libs,",
    .missing_library_complaint = cannot_open,
};

constexpr Traits musl = {
    .interposes = true,
    .triple = "unknown-linux-musl",
    .missing_symbol_complaint = "symbol not found",
    .system = "Linux",
    .static_tls_complaint = "initial-exec TLS resolves to dynamic definition",
    .hiding_flag = "-Wl,--exclude-libs,",
    .missing_library_complaint = cannot_open,
};

constexpr Traits dyld = {
    .coalesces = true,
    .triple = "apple-darwin",
    .missing_symbol_complaint = "Symbol not found",
    .system = "macOS",
    .hiding_flag = "-Wl,-load_hidden,",
    .missing_library_complaint = [](std::string_view name) { return concat("Library not loaded: ", name); },
};

constexpr Traits windows = {
    .reuses_by_base_name = true,
    .triple = "pc-windows-msvc",
    .missing_symbol_complaint = "WinError 127, the specified procedure could not be found",
    .system = "Windows",
    .missing_library_complaint =
        [](std::string_view name) { return concat("\"DLL load failed\" or WinError 126, for want of ", name); },
};

}  // namespace

const Traits& traits_of(const Platform& platform) {
  if (platform.loader == LoaderKind::dyld) return dyld;
  if (platform.loader == LoaderKind::windows) return windows;
  return platform.loader == LoaderKind::musl ? musl : glibc;
}

}  // namespace linkclash::loader
