// What each architecture gives the decoder.
#pragma once

#include <span>
#include <string_view>

#include "lowering.hpp"

namespace linkclash::binary::code {

/// `translate` returns false for an instruction that it does not know, whose registers the decoder then forgets.
/// `register_of` takes Capstone's number for any part of a register.
namespace x86_64 {
extern const Convention convention;
extern const Convention windows_convention;
Operand register_of(unsigned id);
bool translate(const cs_insn& source, Instruction& instruction, Lowering& out);
bool translate_vector(std::string_view name, std::span<const Operand> operands, Lowering& out);
}  // namespace x86_64

namespace aarch64 {
constexpr bool reads_fpcr(std::uint32_t instruction) { return (instruction & ~31U) == 0xd53b4400; }
constexpr bool writes_fpcr(std::uint32_t instruction) { return (instruction & ~31U) == 0xd51b4400; }

extern const Convention convention;
Operand register_of(unsigned id);
bool translate(const cs_insn& source, Instruction& instruction, Lowering& out);
}  // namespace aarch64

}  // namespace linkclash::binary::code
