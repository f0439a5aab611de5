// Internal. Machine instructions of either architecture, reduced to steps on values of up to 64 bits.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "linkclash/base/bytes.hpp"
#include "linkclash/base/platform.hpp"

struct cs_insn;

namespace linkclash::binary::code {

using Register = std::uint8_t;
/// The general registers.
constexpr Register register_count = 32;
constexpr Register no_register = register_count;
/// Only Detail::exact uses these. A vector register takes four numbers, one for each 64 bits.
constexpr Register flags_register = 33, decision_register = 34, thread_register = 35, first_temporary = 36,
                   first_vector = 64, register_limit = first_vector + (33 * 4);

struct Operand {
  enum class Kind : std::uint8_t { unknown, in_register, constant, in_memory };

  Kind kind = Kind::unknown;
  Register base = no_register;
  std::uint8_t size = 8;
  Register index = no_register;  ///< Times `scale`, it is added to `base`.
  std::uint8_t scale = 1;
  bool is_signed = false;  ///< Reading it extends the sign, not zeros.
  bool merges = false;     ///< Writing it keeps the rest of the register, which is otherwise cleared.
  /// The constant, what is added to `base` to address memory, or the first byte within the register.
  std::uint64_t number = 0;

  static Operand of_register(Register which, std::uint8_t size = 8) {
    return which == no_register ? Operand() : Operand{Kind::in_register, which, size};
  }
  static Operand of_constant(std::int64_t value) {
    return {.kind = Kind::constant, .number = static_cast<std::uint64_t>(value)};
  }
  static Operand of_memory(Register base, std::int64_t offset, std::uint8_t size) {
    return {.kind = Kind::in_memory, .base = base, .size = size, .number = static_cast<std::uint64_t>(offset)};
  }
};

enum class Action : std::uint8_t {
  move,
  add,
  bit_or,
  bit_and,
  read_float_mode,
  write_float_mode,
  // Only Detail::exact uses the rest.
  subtract,
  add_with_carry,
  subtract_with_borrow,
  bit_xor,
  shift_left,
  shift_right,  ///< This and the next three are signed if `left` is.
  multiply_high,
  divide,  ///< By zero, it gives zero.
  less,
  equal,
  multiply,
  rotate_right,
  leading_zeros,
  trailing_zeros,
  count_ones,
  swap_bytes,
  test,     ///< 1 if the Condition in `left` holds, or 0.
  choose,   ///< `left` if the decision register is not zero, or `right`.
  divisor,  ///< Traps if `left` is zero.
  fill,     ///< `right` elements from the target on become `left`.
  copy,     ///< `right` elements are copied from `left` to the target.
  // Each operand's size tells a float from a double.
  float_add,
  float_subtract,
  float_multiply,
  float_divide,
  float_compare,  ///< Gives the flags.
  float_resize,
  float_from_integer,
  float_to_integer,
};

/// The bits of the flags register. After a subtraction `carry` means a borrow, on either architecture.
enum Flag : std::uint8_t { carry = 1, zero = 2, sign = 4, overflow = 8, parity = 16 };
/// Which flags a step sets.
enum class Sets : std::uint8_t { nothing, flags, flags_but_carry, flags_with_carry_inverted };
/// The odd number after each is its opposite.
enum class Condition : std::uint8_t {
  equal = 0,
  below = 2,
  below_or_equal = 4,
  less = 6,
  less_or_equal = 8,
  negative = 10,
  overflowed = 12,
  unordered = 14,
};
constexpr Condition operator!(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }

/// target = left ACTION right, at the target's size. Moving an unknown operand forgets the target.
struct Step {
  Action action = Action::move;
  Operand target;
  Operand left;
  Operand right;
  Sets sets = Sets::nothing;
};

/// A branch is taken if its exact steps leave the decision register other than zero.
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
  Register link;                ///< Where a call puts the return address; `no_register` for the stack.
  std::uint32_t scratch;        ///< The registers that a call may change, as bits.
  std::uint64_t flush_to_zero;  ///< The bits of the floating-point control register that discard subnormal numbers.
};

enum class Detail : std::uint8_t {
  outline,  ///< What becomes of general registers and of memory without an index. The rest is forgotten.
  exact,
};

/// Not thread-safe.
class Decoder {
 public:
  static bool supports(Arch arch) { return arch == Arch::x86_64 || arch == Arch::aarch64; }

  explicit Decoder(Arch arch, Detail detail = Detail::outline) : arch_(arch), detail_(detail) {}

  [[nodiscard]] const Convention& convention() const;
  /// What cannot be decoded is a trap whose `next` is its own address.
  Instruction decode(const Bytes& code, std::uint64_t address);

 private:
  Arch arch_;
  Detail detail_;
  std::vector<Step> steps_;
};

}  // namespace linkclash::binary::code
