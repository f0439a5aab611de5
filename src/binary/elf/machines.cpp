// What differs from one processor to the next. The numbers are those of each one's ABI supplement.
#include <array>

#include "tables.hpp"

namespace linkclash::binary::elf {
namespace {

struct RelocationTypes {
  std::uint16_t machine;
  std::uint32_t relative, jump_slot, copy, tls_module, tls_offset, thread_offset, tls_descriptor;
};

// Zero stands for a type that the machine lacks.
constexpr auto relocation_types = std::to_array<RelocationTypes>({
    {em_x86_64, 8, 7, 5, 16, 17, 18, 36},
    {em_aarch64, 1027, 1026, 1024, 1028, 1029, 1030, 1031},
    {em_386, 8, 7, 5, 35, 36, 14, 41},
    {em_arm, 23, 22, 20, 17, 18, 19, 13},
    {em_ppc64, 22, 21, 19, 68, 78, 73, 0},
    {em_s390, 12, 11, 9, 54, 55, 56, 0},
    {em_riscv, 3, 5, 4, 7, 9, 11, 12},
});

}  // namespace

Arch architecture(const Identity& identity) {
  const bool little_64 = identity.is_64_bit && !identity.big_endian;
  switch (identity.machine) {
    case em_x86_64:
      return little_64 ? Arch::x86_64 : Arch::other;
    case em_aarch64:
      return little_64 ? Arch::aarch64 : Arch::other;
    case em_riscv:
      return little_64 ? Arch::riscv64 : Arch::other;
    case em_386:
      return Arch::x86;
    case em_arm:
      return identity.big_endian ? Arch::other : Arch::arm;
    case em_ppc64:
      return identity.big_endian ? Arch::ppc64 : Arch::ppc64le;
    case em_s390:
      return identity.is_64_bit ? Arch::s390x : Arch::other;
    default:
      return Arch::other;
  }
}

std::uint8_t use_of(std::uint16_t machine, std::uint32_t relocation_type) {
  if (relocation_type == 0) return 0;
  for (const RelocationTypes& types : relocation_types) {
    if (types.machine != machine) continue;
    if (relocation_type == types.relative) return 0;
    if (relocation_type == types.jump_slot) return Use::call;
    if (relocation_type == types.copy) return Use::copy;
    if (relocation_type == types.tls_module || relocation_type == types.tls_offset) return Use::dynamic_tls;
    if (relocation_type == types.thread_offset) return Use::initial_exec_tls;
    if (relocation_type == types.tls_descriptor) return Use::tls_descriptor;
    break;
  }
  return Use::address;
}

}  // namespace linkclash::binary::elf
