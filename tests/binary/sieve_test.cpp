// Encodings are from Intel's Software Developer's Manual, volume 2, and the Arm Architecture Reference Manual.
#include "../../src/binary/code/sieve.hpp"

#include <gtest/gtest.h>

namespace linkclash::binary::code {
namespace {

using namespace std::string_view_literals;

bool matches(const Pattern& pattern, std::string_view bytes) { return pattern(Bytes(bytes), 0x1000); }

TEST(Sieve, TellsLdmxcsrFromTheRestOfItsGroup) {
  const Pattern pattern = writes_float_mode(Arch::x86_64);
  EXPECT_TRUE(matches(pattern, "\x0f\xae\x17"));       // ldmxcsr [rdi]
  EXPECT_TRUE(matches(pattern, "\xc5\xf8\xae\x17"));   // vldmxcsr [rdi]
  EXPECT_FALSE(matches(pattern, "\x0f\xae\x1f"));      // stmxcsr [rdi]
  EXPECT_FALSE(matches(pattern, "\xf3\x0f\xae\xd0"));  // wrfsbase eax
  EXPECT_FALSE(matches(pattern, "\x0f\xae"));
  EXPECT_FALSE(matches(pattern, ""));
}

TEST(Sieve, TellsAWriteOfFpcrFromARead) {
  const Pattern pattern = writes_float_mode(Arch::aarch64);
  EXPECT_TRUE(matches(pattern, "\x03\x44\x1b\xd5"));   // msr fpcr, x3
  EXPECT_FALSE(matches(pattern, "\x03\x44\x3b\xd5"));  // mrs x3, fpcr
}

TEST(Sieve, FindsTheLoadOfASlot) {
  constexpr std::string_view x86 = "\x48\x8b\x05\x09\x10\0\0"sv;  // mov rax, [rip+0x1009]
  constexpr std::string_view arm = "\0\0\0\xb0\0\x08\x40\xf9"sv;  // adrp x0, .+0x1000; ldr x0, [x0, #16]
  EXPECT_TRUE(matches(loads_slot(Arch::x86_64, {0x2010}), x86));
  EXPECT_FALSE(matches(loads_slot(Arch::x86_64, {0x2018}), x86));
  EXPECT_TRUE(matches(loads_slot(Arch::aarch64, {0x2010}), arm));
  EXPECT_FALSE(matches(loads_slot(Arch::aarch64, {0x2018}), arm));
}

}  // namespace
}  // namespace linkclash::binary::code
