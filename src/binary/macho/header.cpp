// What fat headers and load commands mean to dyld.
#include "linkclash/base/error.hpp"
#include "tables.hpp"

namespace linkclash::binary::macho {
namespace {

std::string version_text(std::uint32_t version) {
  if (version == 0) return {};
  const std::string text = concat(version >> 16, '.', (version >> 8) & 0xff);
  return (version & 0xff) == 0 ? text : concat(text, '.', version & 0xff);
}

bool is_specialised(std::uint32_t cpu, std::uint32_t subtype) {
  constexpr std::uint32_t subtype_mask = 0xffffff, arm64e = 2, x86_64h = 8;
  return (subtype & subtype_mask) == (cpu == cpu_arm64 ? arm64e : x86_64h);
}

}  // namespace

std::uint64_t Headers::base_address() const {
  for (const Segment& segment : segments) {
    if (segment.name == "__TEXT") return segment.address;
  }
  return 0;
}

std::vector<Slice> read_slices(std::string_view fat_file) {
  const Bytes file(fat_file, std::endian::big);
  const bool wide = file.read<std::uint32_t>(0) == 0xcafebabf;
  const std::uint64_t entry_size = wide ? 32 : 20;
  std::vector<Slice> slices;
  for (std::uint64_t index = 0; index < file.read<std::uint32_t>(4); ++index) {
    const Bytes entry = file.slice(8 + (index * entry_size), entry_size);
    const auto cpu = entry.read<std::uint32_t>(0);
    const Bytes content = wide ? file.slice(entry.read<std::uint64_t>(8), entry.read<std::uint64_t>(16))
                               : file.slice(entry.read<std::uint32_t>(8), entry.read<std::uint32_t>(12));
    slices.push_back({cpu, is_specialised(cpu, entry.read<std::uint32_t>(4)), content.text()});
  }
  if (slices.empty()) fail("corrupt: a fat file with no slices");
  return slices;
}

Slice choose_slice(std::string_view fat_file, Arch arch) {
  const std::vector<Slice> slices = read_slices(fat_file);
  for (const bool specialised : {false, true}) {
    for (const Slice& slice : slices) {
      if (architecture(slice.cpu) == arch && slice.specialised == specialised) return slice;
    }
  }
  return slices.front();
}

Arch architecture(std::uint32_t cpu) {
  if (cpu == cpu_x86_64) return Arch::x86_64;
  if (cpu == cpu_arm64) return Arch::aarch64;
  if (cpu == cpu_x86) return Arch::x86;
  return cpu == cpu_arm ? Arch::arm : Arch::other;
}

ObjectKind kind_of(const Identity& identity) {
  if (identity.file_type == mh_object) return ObjectKind::relocatable;
  if (identity.file_type == mh_execute) return ObjectKind::executable;
  return identity.file_type == mh_dylib || identity.file_type == mh_bundle ? ObjectKind::shared : ObjectKind::other;
}

void check_segments(const Headers& headers, std::uint64_t file_size) {
  for (const Segment& segment : headers.segments) {
    if (segment.file_size != 0 && (segment.offset > file_size || segment.file_size > file_size - segment.offset)) {
      fail("truncated: a segment of ", segment.file_size, " bytes starts at offset ", segment.offset,
           ", but the file has only ", file_size);
    }
  }
}

std::uint32_t dylib_use_flags(const Bytes& command) {
  constexpr std::uint32_t size_with_flags = 28;
  const bool has_flags = command.holds(0, size_with_flags) && command.read<std::uint32_t>(8) == size_with_flags &&
                         command.read<std::uint32_t>(12) == dylib_use_marker;
  return has_flags ? command.read<std::uint32_t>(24) : 0;
}

Header make_header(const Headers& headers) {
  Header header{.format = Format::macho,
                .kind = kind_of(headers.identity),
                .arch = architecture(headers.identity.cpu),
                .is_64_bit = headers.identity.is_64_bit};
  for (const auto& [command, path, use_flags] : headers.paths) {
    if (command == lc_id_dylib) {
      header.soname = Name(path);
    } else if (command == lc_load_dylinker) {
      header.interpreter = path;
    } else if (command == lc_rpath) {
      header.rpath.emplace_back(path);
    } else {
      header.needs.push_back({.name = Name(path),
                              .weak = command == lc_load_weak_dylib || (use_flags & dylib_use_weak_link) != 0,
                              .reexport = command == lc_reexport_dylib || (use_flags & dylib_use_reexport) != 0});
    }
  }
  header.two_level = (headers.identity.flags & mh_twolevel) != 0;
  header.weak_defines = (headers.identity.flags & mh_weak_defines) != 0;
  header.minimum_os = version_text(headers.minimum_os);
  header.sdk = headers.sdk == 0 && headers.minimum_os != 0 ? "0.0" : version_text(headers.sdk);
  return header;
}

}  // namespace linkclash::binary::macho
