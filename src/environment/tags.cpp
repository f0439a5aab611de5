#include "linkclash/environment/tags.hpp"

#include <array>

#include "linkclash/base/text.hpp"

namespace linkclash::environment {
namespace {

constexpr std::string_view digits = "0123456789";

/// Reads "2_28_x86_64".
Platform versioned_platform(LoaderKind loader, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '_');
  if (parts.size() < 3 || !parse_integer(parts[0]) || !parse_integer(parts[1])) return {loader};
  return {loader, parse_arch(text.substr(parts[0].size() + parts[1].size() + 2)), concat(parts[0], '.', parts[1])};
}

Platform parse_platform(std::string_view name) {
  struct Family {
    std::string_view prefix;
    LoaderKind loader;
    std::string_view version;
  };
  constexpr auto families = std::to_array<Family>({
      {"manylinux1_", LoaderKind::glibc, "2_5_"},
      {"manylinux2010_", LoaderKind::glibc, "2_12_"},
      {"manylinux2014_", LoaderKind::glibc, "2_17_"},
      {"manylinux_", LoaderKind::glibc, ""},
      {"musllinux_", LoaderKind::musl, ""},
      {"macosx_", LoaderKind::dyld, ""},
  });
  for (const auto& [prefix, loader, version] : families) {
    if (name.starts_with(prefix)) return versioned_platform(loader, concat(version, name.substr(prefix.size())));
  }
  if (name == "win32" || name.starts_with("win_"))
    return {LoaderKind::windows, name == "win32" ? Arch::x86 : parse_arch(name.substr(4))};
  constexpr std::string_view plain_linux = "linux_";
  if (name.starts_with(plain_linux)) return {.arch = parse_arch(name.substr(plain_linux.size()))};
  return {};
}

bool share_a_platform(const Tag& left, const Tag& right) {
  if (left.platform_name == "any" || right.platform_name == "any" || left.platform_name == right.platform_name) {
    return true;
  }
  const Platform& a = left.platform;
  const Platform& b = right.platform;
  if (a.loader == LoaderKind::dyld || b.loader == LoaderKind::dyld) {
    return a.loader == b.loader && (a.arch == b.arch || a.arch == Arch::unknown || b.arch == Arch::unknown);
  }
  if (a.loader == LoaderKind::windows || b.loader == LoaderKind::windows)
    return a.loader == b.loader && a.arch == b.arch;
  const bool either_libc = a.loader == LoaderKind::unknown || b.loader == LoaderKind::unknown;
  return a.arch == b.arch && a.arch != Arch::unknown && (a.loader == b.loader || either_libc);
}

bool share_a_python(const Tag& left, const Tag& right) {
  if (left.major != right.major) return false;
  const bool any_implementation = left.implementation == "py" || right.implementation == "py";
  if (!any_implementation && left.implementation != right.implementation) return false;
  if (left.is_forward_compatible() && right.is_forward_compatible()) {
    return left.abi == right.abi || left.abi == "none" || right.abi == "none";
  }
  if (right.is_forward_compatible()) return share_a_python(right, left);
  if (left.is_forward_compatible()) {
    // abi3t is the stable ABI of free-threaded builds (PEP 803). A wheel for both kinds has both tags.
    const bool has_its_abi = left.abi == "none" || left.abi.ends_with('t') == right.abi.ends_with('t') ||
                             (left.abi == "abi3t" && right.abi == "none");
    return (right.minor == 0 || left.minor <= right.minor) && has_its_abi;
  }
  return left.minor == right.minor && (left.abi == right.abi || left.abi == "none" || right.abi == "none");
}

}  // namespace

std::vector<std::string> expand_tags(std::string_view compressed) {
  constexpr std::size_t longest = 255;  // A file's name.
  const std::vector<std::string_view> parts = split(compressed, '-');
  if (parts.size() != 3 || compressed.size() > longest) return {};
  std::vector<std::string> tags;
  for (const std::string_view python : split(parts[0], '.')) {
    for (const std::string_view abi : split(parts[1], '.')) {
      for (const std::string_view platform : split(parts[2], '.')) {
        std::string tag = lower(concat(python, '-', abi, '-', platform));
        if (tags.size() < longest && parse_tag(tag)) add_once(tags, tag);
      }
    }
  }
  return tags;
}

std::optional<Tag> parse_tag(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '-');
  if (parts.size() != 3 || parts[1].empty() || parts[2].empty()) return std::nullopt;
  const std::size_t number = parts[0].find_first_of(digits);
  if (number == 0 || number == std::string_view::npos) return std::nullopt;
  return Tag{.implementation = std::string(parts[0].substr(0, number)),
             .major = parts[0][number] - '0',
             .minor = static_cast<int>(parse_integer(parts[0].substr(number + 1, 2)).value_or(0)),
             .abi = std::string(parts[1]),
             .platform = parse_platform(parts[2]),
             .platform_name = std::string(parts[2])};
}

bool are_compatible(const Tag& left, const Tag& right) {
  return share_a_python(left, right) && share_a_platform(left, right);
}

}  // namespace linkclash::environment
