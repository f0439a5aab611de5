// Encodings are from Intel's Software Developer's Manual, volume 2, and the Arm Architecture Reference Manual.
#include <gtest/gtest.h>

#include "linkclash/binary/instruction.hpp"

namespace linkclash::binary::code {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t here = 0x1000;

Instruction x86(std::string_view bytes, Detail detail = Detail::outline) {
  return Decoder(Arch::x86_64, detail).decode(Bytes(bytes), here);
}

Instruction arm(std::uint32_t word) {
  std::string bytes;
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  return Decoder(Arch::aarch64).decode(Bytes(bytes), here);
}

TEST(DecodeX86, Flow) {
  EXPECT_EQ(x86("\x90").flow, Flow::next);
  EXPECT_EQ(x86("\xc3").flow, Flow::leave);
  EXPECT_EQ(x86("\x0f\x0b").flow, Flow::trap);
  EXPECT_EQ(x86("\xeb\x02").flow, Flow::jump);
  EXPECT_EQ(x86("\x75\x02").flow, Flow::branch);
  const Instruction call = x86("\xe8\x10\0\0\0"sv);
  EXPECT_EQ(call.flow, Flow::call);
  EXPECT_EQ(call.next, here + 5);
  EXPECT_EQ(call.destination.number, here + 0x15);
}

TEST(DecodeX86, ATruncatedInstructionIsATrapThatGoesNowhere) {
  for (const std::string_view bytes : {""sv, "\xe8\x10"sv}) {
    EXPECT_EQ(x86(bytes).flow, Flow::trap);
    EXPECT_EQ(x86(bytes).next, here);
  }
}

TEST(DecodeX86, RipCountsFromTheEndOfTheInstruction) {
  const Instruction load = x86("\x48\x8b\x05\x20\0\0\0"sv);  // mov rax, [rip+0x20]
  EXPECT_EQ(load.touched.base, no_register);
  EXPECT_EQ(load.touched.number, here + 7 + 0x20);
  EXPECT_FALSE(load.writes);
}

TEST(DecodeX86, AStoreWritesAndAComparisonDoesNot) {
  const Instruction store = x86("\x89\x47\x08");  // mov [rdi+8], eax
  EXPECT_TRUE(store.writes);
  EXPECT_EQ(store.touched.base, 7);
  EXPECT_EQ(store.touched.size, 4);
  EXPECT_FALSE(x86("\x39\x47\x08").writes);  // cmp [rdi+8], eax
}

TEST(DecodeX86, TheOutlineWidensAMaskOfAHighByte) {
  const Instruction mask = x86("\x80\xcc\x80");  // or ah, 0x80
  ASSERT_EQ(mask.steps.size(), 1U);
  EXPECT_EQ(mask.steps[0].action, Action::bit_or);
  EXPECT_EQ(mask.steps[0].right.number, 0x8000U);
}

TEST(DecodeX86, OnlyExactStepsKeepAMultiplication) {
  constexpr std::string_view imul = "\x48\x0f\xaf\xc1";  // imul rax, rcx
  EXPECT_EQ(x86(imul, Detail::exact).steps.at(0).action, Action::multiply);
  EXPECT_EQ(x86(imul).steps.at(0).left.kind, Operand::Kind::unknown);
}

TEST(DecodeAarch64, Flow) {
  EXPECT_EQ(arm(0xd503201f).flow, Flow::next);    // nop
  EXPECT_EQ(arm(0xd65f03c0).flow, Flow::leave);   // ret
  EXPECT_EQ(arm(0xd4200000).flow, Flow::trap);    // brk #0
  EXPECT_EQ(arm(0xb4000040).flow, Flow::branch);  // cbz x0, .+8
  EXPECT_EQ(arm(0xb4000040).destination.number, here + 8);
  EXPECT_EQ(arm(0x97ffffff).flow, Flow::call);  // bl .-4
  EXPECT_EQ(arm(0x97ffffff).destination.number, here - 4);
}

TEST(DecodeAarch64, APairTouchesTwoWords) {
  const Instruction pair = arm(0xa9010801);  // stp x1, x2, [x0, #16]
  EXPECT_TRUE(pair.writes);
  EXPECT_EQ(pair.touched.base, 0);
  EXPECT_EQ(pair.touched.number, 16U);
  EXPECT_EQ(pair.touched.size, 16);
}

TEST(Decode, TheFloatingPointMode) {
  EXPECT_EQ(x86("\x0f\xae\x17").steps.at(0).action, Action::write_float_mode);  // ldmxcsr [rdi]
  EXPECT_EQ(arm(0xd51b4400).steps.at(0).action, Action::write_float_mode);      // msr fpcr, x0
  EXPECT_EQ(arm(0xd53b4400).steps.at(0).action, Action::read_float_mode);       // mrs x0, fpcr
}

}  // namespace
}  // namespace linkclash::binary::code
