#include "linkclash/facts/platforms.hpp"

#include <algorithm>

#include "linkclash/base/error.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/loader/platform_libraries.hpp"

namespace linkclash::facts {
namespace {

/// The C library that a file was linked against; unknown for a static program, or an ELF file that needs none.
LoaderKind loader_of(const binary::Header& header) {
  if (header.format == binary::Format::macho) return LoaderKind::dyld;
  if (header.format == binary::Format::pe) return LoaderKind::windows;
  const auto needs = [&](std::string_view pattern) {
    return std::ranges::any_of(header.needs,
                               [&](const binary::Need& need) { return matches_pattern(pattern, need.name); });
  };
  if (needs("libc.so.6") || needs("ld-linux*") || contains(header.interpreter, "ld-linux")) return LoaderKind::glibc;
  if (needs("libc.so") || needs("libc.musl-*") || contains(header.interpreter, "ld-musl")) return LoaderKind::musl;
  return LoaderKind::unknown;
}

}  // namespace

bool is_for_macos(const environment::Tag& tag) { return tag.platform.loader == LoaderKind::dyld; }

std::string describe_platform(const Platform& platform) {
  if (platform.loader == LoaderKind::dyld)
    return concat("macOS on ", platform.arch == Arch::aarch64 ? "arm64" : to_string(platform.arch));
  if (platform.loader == LoaderKind::windows) return concat("Windows on ", to_string(platform.arch));
  return concat("Linux on ", to_string(platform.arch),
                platform.loader == LoaderKind::unknown ? "" : concat(" with ", to_string(platform.loader)));
}

std::string describe_platform(const binary::Header& header) {
  return describe_platform(Platform{loader_of(header), header.arch});
}

// Of a fat file, the catalog holds only the slice for the environment's own architecture.
binary::Header header_for(const Context& context, const loader::File& file, Arch arch) {
  const binary::Header& header = file.object->header();
  if (header.format != binary::Format::macho || header.arch == arch) return header;
  try {
    return binary::read_object(context.environment.tree->read(file.path), arch)->header();
  } catch (const Error&) {
    return header;  // A slice that cannot be read is as good as absent.
  }
}

bool is_guaranteed(const Context& context, const environment::Tag& tag, Name library) {
  if (tag.platform.loader != LoaderKind::unknown) return loader::is_platform_library(tag.platform, library);
  return loader::is_platform_library({context.catalog.platform().loader, tag.platform.arch}, library);
}

bool is_on_every_linux(const ruleset::Library& library, Arch arch) {
  return std::ranges::any_of(library.files, [&](const std::string& stem) {
    return loader::is_platform_library({LoaderKind::glibc, arch}, concat(stem, ".so.1"));
  });
}

bool runs_on(const binary::Header& header, const Platform& platform) {
  const LoaderKind built_for = loader_of(header);
  if (header.arch != platform.arch) return false;
  if (loader::traits_of({built_for}).system != loader::traits_of(platform).system) return false;
  return built_for == platform.loader || built_for == LoaderKind::unknown || platform.loader == LoaderKind::unknown;
}

}  // namespace linkclash::facts
