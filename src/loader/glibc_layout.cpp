#include "glibc_layout.hpp"

#include "file_table.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::loader {
namespace {

/// Debian's name for the architecture's library folders.
std::string_view multiarch_name(Arch arch) {
  switch (arch) {
    case Arch::x86_64:
      return "x86_64-linux-gnu";
    case Arch::aarch64:
      return "aarch64-linux-gnu";
    case Arch::x86:
      return "i386-linux-gnu";
    case Arch::arm:
      return "arm-linux-gnueabihf";
    case Arch::ppc64:
      return "powerpc64-linux-gnu";
    case Arch::ppc64le:
      return "powerpc64le-linux-gnu";
    case Arch::s390x:
      return "s390x-linux-gnu";
    case Arch::riscv64:
      return "riscv64-linux-gnu";
    default:
      return "unknown-linux-gnu";
  }
}

/// The x86-64 level of the processor that the target will run on. An image may run anywhere, and its report must not
/// depend on who scans it, so it gets v3, which cloud machines have.
int x86_64_level([[maybe_unused]] bool on_host) {
#ifdef __x86_64__
  if (on_host) {
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) return 4;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return 3;
    return __builtin_cpu_supports("sse4.2") ? 2 : 1;
  }
#endif
  return 3;
}

std::vector<std::string> capability_folders_for(const Platform& platform, bool on_host) {
  std::vector<std::string> folders;
  const bool known = !platform.version.empty();
  if (platform.arch == Arch::x86_64 && (!known || compare_versions(platform.version, "2.33") >= 0)) {
    for (int level = x86_64_level(on_host); level > 1; --level)
      folders.push_back(concat("glibc-hwcaps/x86-64-v", level));
  }
  if (known && compare_versions(platform.version, "2.37") < 0) {
    const std::string_view machine = platform_token(platform.arch);
    folders.insert(folders.end(), {concat("tls/", machine), "tls", std::string(machine)});
  }
  return folders;
}

}  // namespace

std::string_view platform_token(Arch arch) {
  if (arch == Arch::x86) return "i686";
  const std::string_view name = multiarch_name(arch);
  return name.substr(0, name.find('-'));
}

GlibcLayout::GlibcLayout(const environment::Environment& environment, const Platform& platform)
    : tree_(*environment.tree),
      arch_(platform.arch),
      lib_(concat("lib/", multiarch_name(arch_))),
      capability_folders_(capability_folders_for(platform, environment.on_host && environment.has_system)) {
  if (!environment.has_system) return;
  if (tree_.is_directory("/" + lib_) || tree_.is_directory("/usr/" + lib_)) {
    default_folders_ = {"/" + lib_, "/usr/" + lib_, "/lib", "/usr/lib"};
  } else {
    const bool is_32_bit = arch_ == Arch::x86 || arch_ == Arch::arm;
    lib_ = !is_32_bit && (tree_.is_directory("/lib64") || tree_.is_directory("/usr/lib64")) ? "lib64" : "lib";
    default_folders_ = {"/" + lib_, "/usr/" + lib_};
  }
  read_cache();
}

void GlibcLayout::read_cache() {
  cache_file_ = read_if_present(tree_, "/etc/ld.so.cache");
  if (cache_file_.data.empty()) {
    configured_folders_ = configured_folders(tree_);
    return;
  }
  try {
    for (const CacheEntry& entry : parse_ld_cache(cache_file_.data)) cache_[entry.name].push_back(entry);
  } catch (const Error&) {
    cache_.clear();  // The loader ignores a damaged cache.
  }
}

std::vector<std::string> GlibcLayout::cached(std::string_view name) const {
  std::vector<std::string> paths;
  for (const std::string& folder : configured_folders_) paths.push_back(join_path(folder, name));
  const auto found = cache_.find(name);
  if (found == cache_.end()) return paths;
  for (const std::string& capability : capability_folders_) {
    for (const CacheEntry& entry : found->second) {
      if (entry.needs_capability && dir_name(entry.path).ends_with(capability)) paths.emplace_back(entry.path);
    }
  }
  for (const CacheEntry& entry : found->second) {
    if (!entry.needs_capability) paths.emplace_back(entry.path);
  }
  return paths;
}

Blob GlibcLayout::c_library() const {
  std::vector<std::string> paths = cached("libc.so.6");
  for (const std::string& folder : default_folders_) paths.push_back(join_path(folder, "libc.so.6"));
  for (const std::string& path : paths) {
    Blob file = read_if_present(tree_, path);
    try {
      if (!file.data.empty() && has(binary::architectures(file.data), arch_)) return file;
    } catch (const Error&) {
      continue;
    }
  }
  return {};
}

std::string GlibcLayout::usual_loader() const {
  switch (arch_) {
    case Arch::x86_64:
      return "/lib64/ld-linux-x86-64.so.2";
    case Arch::aarch64:
      return "/lib/ld-linux-aarch64.so.1";
    case Arch::arm:
      return "/lib/ld-linux-armhf.so.3";
    case Arch::ppc64:
      return "/lib64/ld64.so.1";
    case Arch::ppc64le:
      return "/lib64/ld64.so.2";
    case Arch::s390x:
      return "/lib/ld64.so.1";
    case Arch::riscv64:
      return "/lib/ld-linux-riscv64-lp64d.so.1";
    default:
      return "/lib/ld-linux.so.2";
  }
}

std::string glibc_version(std::string_view c_library) {
  constexpr std::string_view marker = " release version ";
  const std::size_t at = find_text(c_library, marker);
  if (at == std::string_view::npos) return {};
  std::string_view version = c_library.substr(at + marker.size(), 16);
  version = version.substr(0, version.find_first_not_of("0123456789."));
  return std::string(version.ends_with('.') ? version.substr(0, version.size() - 1) : version);
}

}  // namespace linkclash::loader
