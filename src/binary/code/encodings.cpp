#include "encodings.hpp"

namespace linkclash::binary::code {

std::uint64_t sign_extended(std::uint64_t value, unsigned bits) {
  const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
  return ((value & ((sign << 1) - 1)) ^ sign) - sign;
}

std::optional<std::uint64_t> x86_64_target(const Bytes& code, std::uint64_t offset) {
  const auto opcode = static_cast<std::uint8_t>(code.text()[offset]);
  if ((opcode == 0xe8 || opcode == 0xe9) && code.holds(offset, 5)) {
    return offset + 5 + sign_extended(code.read<std::uint32_t>(offset + 1), 32);
  }
  if (opcode == 0xeb && code.holds(offset, 2))
    return offset + 2 + sign_extended(code.read<std::uint8_t>(offset + 1), 8);
  return std::nullopt;
}

std::optional<std::uint64_t> aarch64_target(const Bytes& code, std::uint64_t offset) {
  const std::uint32_t word = code.holds(offset, 4) ? code.read<std::uint32_t>(offset) : 0;
  if (!is_b_or_bl(word)) return std::nullopt;
  return offset + (sign_extended(word, 26) * 4);
}

std::uint64_t adrp_page(std::uint32_t adrp, std::uint64_t address) {
  return ((address >> 12) + sign_extended((((adrp >> 5) & 0x7ffff) << 2) | ((adrp >> 29) & 3), 21)) << 12;
}

std::uint64_t ldr_offset(std::uint32_t ldr) { return std::uint64_t{(ldr >> 10) & 0xfff} * 8; }

// A stub is `jmp [rip+x]`, or `adrp x16` and `ldr x17` (x16 in Mach-O), perhaps after a mark for branch protection.
std::uint64_t stub_slot(const Image& image, Arch arch, std::uint64_t address) {
  const Bytes code = image.memory().code_at(address);
  if (!code.holds(0, 12)) return 0;
  constexpr std::uint32_t endbr64 = 0xfa1e0ff3, bti_c = 0xd503245f;
  const auto first = code.read<std::uint32_t>(0);
  std::uint64_t at = first == endbr64 || first == bti_c ? 4 : 0;
  if (arch == Arch::x86_64) {
    if (code.read<std::uint8_t>(at) == 0xf2) ++at;
    if (code.read<std::uint16_t>(at) != 0x25ff) return 0;
    return address + at + 6 + sign_extended(code.read<std::uint32_t>(at + 2), 32);
  }
  const auto adrp = code.read<std::uint32_t>(at);
  const auto load = code.read<std::uint32_t>(at + 4);
  if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003fe) != 0xf9400210) return 0;
  return adrp_page(adrp, address + at) + ldr_offset(load);
}

}  // namespace linkclash::binary::code
