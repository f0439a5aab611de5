// Machine instructions of either architecture, reduced to the few steps that following a value needs.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/platform.hpp"

struct cs_insn;

namespace linkclash::binary::code {

using Register = std::uint8_t;
constexpr Register register_count = 32;
constexpr Register no_register = register_count;

struct Operand {
  enum class Kind : std::uint8_t { unknown, in_register, constant, in_memory };

  Kind kind = Kind::unknown;
  Register base = no_register;
  std::uint8_t size = 8;
  std::uint64_t number = 0;  ///< The constant, or what is added to `base` to address memory.

  static Operand of_register(Register which, std::uint8_t size = 8) {
    return which == no_register ? Operand() : Operand{Kind::in_register, which, size};
  }
  static Operand of_constant(std::int64_t value) {
    return {.kind = Kind::constant, .number = static_cast<std::uint64_t>(value)};
  }
  static Operand of_memory(Register base, std::int64_t offset, std::uint8_t size) {
    return {Kind::in_memory, base, size, static_cast<std::uint64_t>(offset)};
  }
};

enum class Action : std::uint8_t { move, add, bit_or, bit_and, read_float_mode, write_float_mode };

/// target = left ACTION right. Moving an unknown operand forgets the target.
struct Step {
  Action action = Action::move;
  Operand target;
  Operand left;
  Operand right;
};

enum class Flow : std::uint8_t { next, call, jump, branch, leave, trap };

struct Instruction {
  std::uint64_t address = 0;
  std::uint64_t next = 0;
  Flow flow = Flow::next;
  Operand destination;  ///< Of a call, jump or branch.
  std::vector<Step> steps;
  Operand touched;  ///< The memory that it reads or writes, before any step. With an index: the array's start.
  bool writes = false;
  bool is_indexed = false;
};

struct Convention {
  std::array<Register, 6> arguments;
  Register result;
  Register stack_pointer;
  std::uint32_t scratch;        ///< The registers that a call may change, as bits.
  std::uint32_t stub_scratch;   ///< Those that a linker's stub may change.
  std::uint64_t flush_to_zero;  ///< The bits of the floating-point control register that discard subnormal numbers.
};

/// Not thread-safe.
class Decoder {
 public:
  static bool supports(Arch arch) { return arch == Arch::x86_64 || arch == Arch::aarch64; }

  explicit Decoder(Arch arch);
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  [[nodiscard]] const Convention& convention() const;
  /// What cannot be decoded is a trap.
  Instruction decode(const Bytes& code, std::uint64_t address);

 private:
  Arch arch_;
  std::size_t handle_ = 0;
  cs_insn* scratch_ = nullptr;
};

}  // namespace linkclash::binary::code
