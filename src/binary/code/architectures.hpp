// What each architecture gives the decoder.
#pragma once

#include "decoder.hpp"

namespace linkclash::binary::code {

/// `translate` returns false for an instruction of which only the registers that it overwrites matter.
/// `register_of` takes Capstone's number for any part of a general register.
namespace x86_64 {
extern const Convention convention;
Register register_of(unsigned id);
bool translate(const cs_insn& source, Instruction& instruction);
}  // namespace x86_64

namespace aarch64 {
constexpr bool reads_fpcr(std::uint32_t instruction) { return (instruction & ~31U) == 0xd53b4400; }
constexpr bool writes_fpcr(std::uint32_t instruction) { return (instruction & ~31U) == 0xd51b4400; }

extern const Convention convention;
Register register_of(unsigned id);
bool translate(const cs_insn& source, Instruction& instruction);
}  // namespace aarch64

}  // namespace linkclash::binary::code
