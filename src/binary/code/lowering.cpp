#include "lowering.hpp"

namespace linkclash::binary::code {
namespace {

using Kind = Operand::Kind;

Operand in_outline(const Operand& operand) {
  const bool is_plain = operand.base <= no_register && operand.index == no_register && !operand.is_signed;
  return is_plain ? operand : Operand();
}

/// Compilers shorten `or eax, 0x8000` to `or ah, 0x80`. This widens it again.
void widen_mask(Step& step) {
  const std::uint64_t shift = step.target.number * 8;
  const std::uint64_t part = std::uint64_t{step.target.size == 1 ? 0xffU : 0xffffU} << shift;
  step.right.number = ((step.right.number << shift) & part) | (step.action == Action::bit_and ? ~part : 0);
  step.target = step.left = Operand::of_register(step.target.base);
}

Step in_outline(const Step& exact) {
  Step step{exact.action, in_outline(exact.target), in_outline(exact.left), in_outline(exact.right)};
  const bool is_by_constant = step.right.kind == Kind::constant;
  if (step.action == Action::subtract && is_by_constant) {
    step.action = Action::add;
    step.right.number = 0 - step.right.number;
  }
  if ((step.action == Action::bit_or || step.action == Action::bit_and) && is_by_constant && step.target.merges) {
    widen_mask(step);
  }
  return step.action > Action::write_float_mode ? Step{.target = step.target} : step;
}

}  // namespace

Operand lane(Operand whole, unsigned index, unsigned size) {
  const unsigned offset = index * size;
  if (is_vector(whole)) {
    whole.base += offset % 32 / 8;
    whole.number = offset % 8;
    whole.merges = true;
  } else if (whole.kind == Kind::in_memory) {
    whole.number += offset;
  }
  return resized(whole, size);
}

bool Lowering::put(Action action, const Operand& target, const Operand& left, const Operand& right, Sets sets) {
  const Step step{action, target, left, right, sets};
  if (is_exact()) {
    steps_.push_back(step);
  } else if (const Kind kind = in_outline(target).kind;
             kind == Kind::in_register || kind == Kind::in_memory || action == Action::write_float_mode) {
    steps_.push_back(in_outline(step));
  }
  return true;
}

bool Lowering::forget(const Operand& target) {
  if (!is_vector(target)) return move(target, {});
  for (unsigned index = 0; index < 4; ++index) move(lane(target, index, 8), {});
  return true;
}

bool Lowering::test(const Operand& target, Condition condition) {
  return put(Action::test, target, constant(static_cast<std::uint64_t>(condition)));
}

bool Lowering::move_vector(const Operand& target, const Operand& source, unsigned size) {
  const unsigned part = std::min(size, 8U);
  for (unsigned index = 0; index * 8 < size; ++index) move(lane(target, index, part), lane(source, index, part));
  return true;
}

bool Lowering::clear_vector(const Operand& target, unsigned from, unsigned to) {
  while (from < to) {
    const unsigned size = 1U << std::countr_zero(from | 8U);
    move(lane(target, from / size, size), constant(0));
    from += size;
  }
  return true;
}

Operand Lowering::temporary(unsigned size) {
  const unsigned number = temporaries_++ % (first_vector - first_temporary);
  return resized(Operand::of_register(static_cast<Register>(first_temporary + number)), size);
}

Operand Lowering::value(Action action, const Operand& left, const Operand& right, unsigned size) {
  const Operand result = temporary(size);
  put(action, result, left, right);
  return result;
}

}  // namespace linkclash::binary::code
