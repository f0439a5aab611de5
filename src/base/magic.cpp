#include "linkclash/base/magic.hpp"

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash {
namespace {

bool is_loadable_elf(std::string_view head) {
  constexpr std::uint16_t et_rel = 1;
  constexpr std::uint16_t et_core = 4;
  constexpr std::uint16_t em_cuda = 190;
  constexpr std::uint16_t em_intelgt = 205;
  constexpr std::uint16_t em_amdgpu = 224;
  const Bytes header(head, head[5] == 2 ? std::endian::big : std::endian::little);
  const auto type = header.read<std::uint16_t>(16);
  const auto machine = header.read<std::uint16_t>(18);
  return type != et_rel && type != et_core && machine != em_cuda && machine != em_intelgt && machine != em_amdgpu;
}

bool is_loadable_macho(std::string_view head) {
  constexpr std::uint32_t mh_object = 1;
  constexpr std::uint32_t mh_core = 4;
  constexpr std::uint32_t mh_dsym = 10;
  const auto type = Bytes(head, head[0] == '\xFE' ? std::endian::big : std::endian::little).read<std::uint32_t>(12);
  return type != mh_object && type != mh_core && type != mh_dsym;
}

}  // namespace

Magic recognise(std::string_view head) {
  if (head.starts_with("\177ELF")) return Magic::elf;
  if (head.starts_with("MZ")) return Magic::pe;
  if (head.starts_with("!<arch>\n") || head.starts_with("!<thin>\n")) return Magic::ar;
  const Bytes bytes(head, std::endian::big);
  if (bytes.size() < 4) return Magic::unknown;
  switch (bytes.read<std::uint32_t>(0)) {
    case 0xFEEDFACE:
    case 0xFEEDFACF:
    case 0xCEFAEDFE:
    case 0xCFFAEDFE:
      return Magic::macho;
    case 0xCAFEBABE:
    case 0xCAFEBABF: {
      // A Java class has the same magic, and then its version, 45 or more, where a fat file counts its slices.
      constexpr std::uint32_t oldest_java = 45;
      return bytes.size() >= 8 && bytes.read<std::uint32_t>(4) < oldest_java ? Magic::fat : Magic::unknown;
    }
    default:
      return Magic::unknown;
  }
}

bool is_loadable(std::string_view head) {
  const Magic magic = recognise(head);
  if (!is_binary(magic)) return false;
  if (head.size() < magic_size || magic == Magic::pe) return true;  // Cut short: its reader will say so.
  if (magic == Magic::elf) return is_loadable_elf(head);
  return magic == Magic::fat || is_loadable_macho(head);
}

bool is_named_like_library(std::string_view path) {
  std::string_view name = base_name(path);
  if (name.ends_with(".dylib")) return true;
  name = name.substr(0, name.find_last_not_of("0123456789.") + 1);
  return name.ends_with(".so");
}

}  // namespace linkclash
