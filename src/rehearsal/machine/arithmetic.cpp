#include "arithmetic.hpp"

#include <bit>
#include <cmath>

namespace linkclash::rehearsal {
namespace {

using binary::code::Action;
using binary::code::Condition;
using binary::code::Flag;
using binary::code::Sets;
using binary::code::Step;

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

std::int64_t to_signed(std::uint64_t bits) { return static_cast<std::int64_t>(bits); }

/// `bits`, but for the `unknown` ones, which are garbage if only garbage made them unknown.
Value blurred(std::uint64_t bits, std::uint64_t unknown, const Value& left, const Value& right = {}) {
  const bool is_garbage = left.unknown == left.unwritten && right.unknown == right.unwritten;
  return {bits & ~unknown, unknown, is_garbage ? unknown : 0, no_origin, left.is_quantity || right.is_quantity};
}

/// For a result that needs every bit of both.
Value whole(std::uint64_t bits, const Value& left, const Value& right = {}) {
  return blurred(bits, left.is_known() && right.is_known() ? 0 : UINT64_MAX, left, right);
}

/// For a result whose every bit depends only on the bits at and below it.
Value carried(std::uint64_t bits, const Value& left, const Value& right) {
  const std::uint64_t unknown = left.unknown | right.unknown;
  return blurred(bits, unknown | (0 - unknown), left, right);
}

Value bitwise(std::uint64_t bits, std::uint64_t unknown, const Value& left, const Value& right) {
  const std::uint64_t ours = (left.unknown & ~left.unwritten) | (right.unknown & ~right.unwritten);
  return {bits & ~unknown, unknown, unknown & ~ours, no_origin, left.is_quantity || right.is_quantity};
}

Value bit_and(const Value& a, const Value& b) {
  return bitwise(a.bits & b.bits, (a.unknown | b.unknown) & (a.bits | a.unknown) & (b.bits | b.unknown), a, b);
}
Value bit_or(const Value& a, const Value& b) {
  return bitwise(a.bits | b.bits, (a.unknown | b.unknown) & ~(a.bits | b.bits), a, b);
}
Value bit_xor(const Value& a, const Value& b) { return bitwise(a.bits ^ b.bits, a.unknown | b.unknown, a, b); }

Value bit_of(const Value& value, unsigned position) {
  Value bit = value.with([position](std::uint64_t word) { return (word >> position) & 1; });
  bit.is_quantity = false;
  return bit;
}
Value flag_of(const Value& flags, Flag flag) { return bit_of(flags, std::countr_zero(static_cast<unsigned>(flag))); }
Value truth(bool holds, const Value& left, const Value& right) { return bit_of(whole(holds ? 1 : 0, left, right), 0); }

Value holds(unsigned code, const Value& flags) {
  const auto less = [&] { return bit_xor(flag_of(flags, Flag::sign), flag_of(flags, Flag::overflow)); };
  if (code % 2 != 0) return bit_xor(holds(code - 1, flags), {1});
  switch (static_cast<Condition>(code)) {
    case Condition::equal:
      return flag_of(flags, Flag::zero);
    case Condition::below:
      return flag_of(flags, Flag::carry);
    case Condition::below_or_equal:
      return bit_or(flag_of(flags, Flag::carry), flag_of(flags, Flag::zero));
    case Condition::less:
      return less();
    case Condition::less_or_equal:
      return bit_or(less(), flag_of(flags, Flag::zero));
    case Condition::negative:
      return flag_of(flags, Flag::sign);
    case Condition::overflowed:
      return flag_of(flags, Flag::overflow);
    case Condition::unordered:
      break;
  }
  return flag_of(flags, Flag::parity);
}

Value subtract(const Value& left, const Value& right) {
  Value result = carried(left.bits - right.bits, left, right);
  result.origin = right.origin == no_origin ? left.origin : mixed_origin;
  return result;
}

Value shift(const Step& step, const Value& left, const Value& right) {
  if (!right.is_known()) return whole(0, right);
  const std::uint64_t count = right.bits;
  const unsigned width = step.target.size * 8U;
  Value result = left.with([&](std::uint64_t word) -> std::uint64_t {
    if (step.action == Action::rotate_right) {
      return count % width == 0 ? word : (word >> (count % width)) | (word << (width - (count % width)));
    }
    if (step.action == Action::shift_left) return count < 64 ? word << count : 0;
    if (step.left.is_signed) return to_signed(word) >> std::min<std::uint64_t>(count, 63);
    return count < 64 ? word >> count : 0;
  });
  // This is how compilers write `x < 0`.
  if (step.action == Action::shift_right && count + 1 == width) result.is_quantity = false;
  return result;
}

std::uint64_t swap_bytes(std::uint64_t word, unsigned size) { return __builtin_bswap64(word) >> (64 - (size * 8)); }

std::uint64_t integer_result(const Step& step, std::uint64_t left, std::uint64_t right) {
  const unsigned width = step.target.size * 8U;
  const bool is_signed = step.left.is_signed;
  switch (step.action) {
    case Action::multiply_high:
      return static_cast<std::uint64_t>(is_signed ? (Wide{to_signed(left)} * to_signed(right)) >> width
                                                  : (UnsignedWide{left} * right) >> width);
    case Action::divide:
      if (right == 0) return 0;
      if (!is_signed) return left / right;
      return to_signed(right) == -1 ? 0 - left : to_signed(left) / to_signed(right);
    case Action::leading_zeros:
      return std::countl_zero(left) - (64 - width);
    case Action::trailing_zeros:
      return std::min<unsigned>(std::countr_zero(left), width);
    default:
      return std::popcount(left);
  }
}

double real_of(const Value& value, unsigned size) {
  return size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(value.bits)) : std::bit_cast<double>(value.bits);
}

/// A double has enough spare digits that rounding twice gives the same float as rounding once.
Value float_result(const Step& step, const Value& left, const Value& right) {
  const double a = real_of(left, step.left.size);
  const double b = real_of(right, step.left.size);
  const auto real = [&](double result) {
    return whole(step.target.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(result))
                                       : std::bit_cast<std::uint64_t>(result),
                 left, right);
  };
  switch (step.action) {
    case Action::float_add:
      return real(a + b);
    case Action::float_subtract:
      return real(a - b);
    case Action::float_multiply:
      return real(a * b);
    case Action::float_divide:
      return real(a / b);
    case Action::float_resize:
      return real(a);
    case Action::float_from_integer:
      return real(step.left.is_signed ? static_cast<double>(to_signed(left.bits)) : static_cast<double>(left.bits));
    case Action::float_compare:
      // The two architectures differ in how they flag a NaN, and in what they give for a number out of range.
      if (std::isunordered(a, b)) return Value::anything();
      return whole(a < b ? Flag::carry | Flag::sign : (a == b ? Flag::zero : 0), left, right);
    default:
      const bool fits = std::abs(a) < std::ldexp(1, (step.target.size * 8) - 1) && (step.target.is_signed || a >= 0);
      return fits ? whole(static_cast<std::int64_t>(a), left) : Value::anything();
  }
}

}  // namespace

Value add(const Value& left, const Value& right) {
  Value result = carried(left.bits + right.bits, left, right);
  result.origin = left.origin != no_origin && right.origin != no_origin ? mixed_origin : left.origin | right.origin;
  return result;
}

Value is_zero(const Value& value) { return value.bits != 0 ? Value() : truth(true, value, {}); }

Value choose(const Value& decision, const Value& if_set, const Value& if_zero) {
  if (decision.bits != 0) return if_set;
  if (decision.is_known()) return if_zero;
  return blurred(if_set.bits, if_set.unknown | if_zero.unknown | (if_set.bits ^ if_zero.bits), decision);
}

Value compute(const Step& step, const Value& left, const Value& right, const Value& flags) {
  switch (step.action) {
    case Action::add:
      return add(left, right);
    case Action::subtract:
      return subtract(left, right);
    case Action::add_with_carry:
      return add(add(left, right), flag_of(flags, Flag::carry));
    case Action::subtract_with_borrow:
      return subtract(subtract(left, right), flag_of(flags, Flag::carry));
    case Action::multiply:
      return carried(left.bits * right.bits, left, right);
    case Action::bit_and:
      return bit_and(left, right);
    case Action::bit_or:
      return bit_or(left, right);
    case Action::bit_xor:
      return bit_xor(left, right);
    case Action::shift_left:
    case Action::shift_right:
    case Action::rotate_right:
      return shift(step, left, right);
    case Action::swap_bytes:
      return left.with([&](std::uint64_t word) { return swap_bytes(word, step.target.size); });
    case Action::equal:
      return is_zero(bit_xor(left, right));
    case Action::less:
      return truth(step.left.is_signed ? to_signed(left.bits) < to_signed(right.bits) : left.bits < right.bits, left,
                   right);
    case Action::test:
      return holds(static_cast<unsigned>(left.bits), flags);
    case Action::multiply_high:
    case Action::divide:
      return whole(integer_result(step, left.bits, right.bits), left, right);
    case Action::leading_zeros:
    case Action::trailing_zeros:
    case Action::count_ones:
      return whole(integer_result(step, left.bits, 0), left);
    case Action::float_resize:
    case Action::float_from_integer:
    case Action::float_to_integer:
      return float_result(step, left, {});
    default:
      return step.action >= Action::float_add ? float_result(step, left, right) : Value::anything();
  }
}

Value flags_after(const Step& step, const Value& left, const Value& right, const Value& result, const Value& before) {
  const unsigned size = step.target.size;
  const unsigned top = (size * 8) - 1;
  const Value a = left.cut(size);
  const Value b = right.cut(size);
  const Value sum = result.cut(size);
  const Value unknown_bit = Value::anything().cut(1).with([](std::uint64_t word) { return word & 1; });
  const auto top_of = [&](std::uint64_t word) { return truth(((word >> top) & 1) != 0, sum, {}); };
  Value carry = unknown_bit;
  Value overflow = unknown_bit;
  if (step.action == Action::add || step.action == Action::add_with_carry) {
    carry = top_of((a.bits & b.bits) | ((a.bits | b.bits) & ~sum.bits));
    overflow = top_of((a.bits ^ sum.bits) & (b.bits ^ sum.bits));
  } else if (step.action == Action::subtract || step.action == Action::subtract_with_borrow) {
    carry = top_of((~a.bits & b.bits) | ((~a.bits | b.bits) & sum.bits));
    overflow = top_of((a.bits ^ b.bits) & (a.bits ^ sum.bits));
  } else if (step.action == Action::bit_and || step.action == Action::bit_or || step.action == Action::bit_xor) {
    carry = overflow = {};
  }
  if (step.sets == Sets::flags_but_carry) carry = flag_of(before, Flag::carry);
  if (step.sets == Sets::flags_with_carry_inverted) carry = bit_xor(carry, {1});
  // Two values differ if any known bit does, which their difference may not show.
  const Value zero = is_zero(step.action == Action::subtract ? bit_xor(a, b) : sum);

  Value flags{.unknown = Flag::parity};
  for (const auto& [bit, flag] : {std::pair(carry, Flag::carry), std::pair(zero, Flag::zero),
                                  std::pair(bit_of(sum, top), Flag::sign), std::pair(overflow, Flag::overflow)}) {
    flags.bits |= bit.bits * flag;
    flags.unknown |= bit.unknown * flag;
    flags.unwritten |= bit.unwritten * flag;
  }
  return flags;
}

}  // namespace linkclash::rehearsal
