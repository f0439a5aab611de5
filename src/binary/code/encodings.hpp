// The few encodings that let code be searched for calls and addresses without decoding it.
#pragma once

#include "../image.hpp"
#include "linkclash/base/platform.hpp"

namespace linkclash::binary::code {

std::uint64_t sign_extended(std::uint64_t value, unsigned bits);
/// Where the bytes at `offset` would call or jump, counted from the start of `code`.
std::optional<std::uint64_t> x86_64_target(const Bytes& code, std::uint64_t offset);
std::optional<std::uint64_t> aarch64_target(const Bytes& code, std::uint64_t offset);
// AArch64's instructions that reach an address. The masks are from the Arm Architecture Reference Manual, C6.2.
constexpr bool is_b_or_bl(std::uint32_t word) { return (word & 0x7c000000) == 0x14000000; }
constexpr bool is_adr(std::uint32_t word) { return (word & 0x9f000000) == 0x10000000; }
constexpr bool is_adrp(std::uint32_t word) { return (word & 0x9f000000) == 0x90000000; }
/// `add xD, xN, #offset`, `ldr xT, [xN, #offset]` and `ldr xT, label`.
constexpr bool is_add(std::uint32_t word) { return (word & 0xffc00000) == 0x91000000; }
constexpr bool is_ldr(std::uint32_t word) { return (word & 0xffc00000) == 0xf9400000; }
constexpr bool is_ldr_literal(std::uint32_t word) { return (word >> 24) == 0x58; }

/// The page that an adrp instruction at `address` computes.
std::uint64_t adrp_page(std::uint32_t adrp, std::uint64_t address);
std::uint64_t ldr_offset(std::uint32_t ldr);
/// The address of the slot through which the linker's stub at `address` jumps, or 0 if that is no stub.
std::uint64_t stub_slot(const Image& image, Arch arch, std::uint64_t address);

}  // namespace linkclash::binary::code
