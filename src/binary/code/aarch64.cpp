// AArch64's general instructions.
#include <optional>

#include "aarch64_operands.hpp"

namespace linkclash::binary::code::aarch64 {
namespace {

using Kind = Operand::Kind;

constexpr Register frame_pointer = 29, link_register = 30, stack_pointer = 31;
const Operand all_ones = Operand::of_constant(-1);

Flow flow_of(std::string_view name) {
  if (name == "bl" || name.starts_with("blr")) return Flow::call;
  if (name == "b" || name == "br" || name.starts_with("bra")) return Flow::jump;
  if (name.starts_with("ret")) return Flow::leave;
  if (name == "brk" || name == "udf") return Flow::trap;
  const bool branches = name.starts_with("b.") || name == "cbz" || name == "cbnz" || name == "tbz" || name == "tbnz";
  return branches ? Flow::branch : Flow::next;
}

bool test(const Decoded& in, const Operand& target) {
  // From ARM64_CC_EQ on, each of these is followed by its opposite.
  constexpr std::array conditions = {Condition::equal,         !Condition::below,          Condition::negative,
                                     Condition::overflowed,    !Condition::below_or_equal, !Condition::less,
                                     !Condition::less_or_equal};
  const unsigned code = in.detail.cc - ARM64_CC_EQ;
  if (code / 2 >= conditions.size()) return in.out.move(target, constant(1));
  return in.out.test(target, code % 2 == 0 ? conditions.at(code / 2) : !conditions.at(code / 2));
}

bool decide_branch(const Decoded& in) {
  if (in.name.starts_with("b.")) return test(in, decision);
  Operand value = in.plain(0);
  if (in.name[0] == 't') value = in.out.value(Action::bit_and, value, constant(1ULL << (in.plain(1).number % 64)));
  return in.name.ends_with("nz") ? in.out.move(decision, value)
                                 : in.out.put(Action::equal, decision, value, constant(0));
}

bool translate_arithmetic(const Decoded& in) {
  Lowering& out = in.out;
  const Operand target = in.plain(0);
  const auto apply = [&](Action action, Sets sets = Sets::nothing) {
    return out.put(action, target, in.plain(1), in.shifted(2), sets);
  };
  const auto compare = [&](Action action, Sets sets) {
    return out.put(action, out.temporary(target.size), target, in.shifted(1), sets);
  };
  const auto inverse = [&](std::size_t index) { return out.value(Action::bit_xor, in.shifted(index), all_ones); };
  constexpr Sets inverted = Sets::flags_with_carry_inverted;
  if (in.is({"mov", "movz", "adr", "adrp"})) return out.move(target, in.shifted(1));
  if (in.is({"add", "adds"})) return apply(Action::add, in.name == "add" ? Sets::nothing : inverted);
  if (in.is({"sub", "subs"})) return apply(Action::subtract, in.name == "sub" ? Sets::nothing : Sets::flags);
  if (in.is({"and", "ands"})) return apply(Action::bit_and, in.name == "and" ? Sets::nothing : inverted);
  if (in.name == "orr") return apply(Action::bit_or);
  if (in.name == "eor") return apply(Action::bit_xor);
  if (in.name == "cmp") return compare(Action::subtract, Sets::flags);
  if (in.name == "cmn") return compare(Action::add, inverted);
  if (in.name == "tst") return compare(Action::bit_and, inverted);
  if (in.name == "movk") {
    out.put(Action::bit_and, target, target, constant(~(0xffffULL << (in.detail.operands[1].shift.value % 64))));
    return out.put(Action::bit_or, target, target, in.shifted(1));
  }
  if (in.is({"mvn", "movn"})) return out.move(target, inverse(1));
  if (in.is({"neg", "negs"})) {
    return out.put(Action::subtract, target, constant(0), in.shifted(1),
                   in.name == "neg" ? Sets::nothing : Sets::flags);
  }
  if (in.is({"bic", "bics"})) {
    return out.put(Action::bit_and, target, in.plain(1), inverse(2), in.name == "bic" ? Sets::nothing : inverted);
  }
  if (!in.is({"orn", "eon"})) return false;
  return out.put(in.name == "orn" ? Action::bit_or : Action::bit_xor, target, in.plain(1), inverse(2));
}

bool translate_product(const Decoded& in) {
  const auto source = [&](std::size_t index) {
    return in.name[0] == 's' ? as_signed(in.plain(index)) : in.plain(index);
  };
  const auto apply = [&](Action action) { return in.out.put(action, in.plain(0), source(1), source(2)); };
  if (in.is({"mul", "smull", "umull"})) return apply(Action::multiply);
  if (in.is({"smulh", "umulh"})) return apply(Action::multiply_high);
  if (in.is({"sdiv", "udiv"})) return apply(Action::divide);
  if (!in.is({"madd", "smaddl", "umaddl", "msub", "smsubl", "umsubl", "mneg"})) return false;
  return in.out.put(contains(in.name, "add") ? Action::add : Action::subtract, in.plain(0),
                    in.name == "mneg" ? constant(0) : in.plain(3),
                    in.out.value(Action::multiply, source(1), source(2)));
}

bool translate_field(const Decoded& in) {
  Lowering& out = in.out;
  const Operand target = in.plain(0);
  const std::uint64_t position = in.plain(2).number % 64;
  const std::uint64_t spare = (64 - in.plain(3).number) % 64;
  const bool extracts = contains(in.name, "x");
  const std::uint64_t place = extracts ? 0 : position;
  // The field goes to the top, and comes down with its sign or with zeros.
  const Operand top = out.value(Action::shift_left, in.plain(1), constant(extracts ? spare - position : spare));
  const Operand field = out.value(Action::shift_right, in.name[0] == 's' ? as_signed(top) : top, constant(spare));
  if (in.name[0] != 'b') return out.put(Action::shift_left, target, field, constant(place));
  return out.put(Action::bit_or, target, out.value(Action::bit_and, target, constant(~(UINT64_MAX >> spare << place))),
                 out.value(Action::shift_left, field, constant(place)));
}

bool translate_bits(const Decoded& in) {
  Lowering& out = in.out;
  const Operand target = in.plain(0);
  const Operand source = in.plain(1);
  if (in.is({"lsl", "lsr", "asr", "ror"})) {
    const Action rightwards = in.name == "ror" ? Action::rotate_right : Action::shift_right;
    return out.put(in.name == "lsl" ? Action::shift_left : rightwards, target,
                   in.name == "asr" ? as_signed(source) : source,
                   out.value(Action::bit_and, in.plain(2), constant((target.size * 8) - 1)));
  }
  if (in.is({"sxtb", "sxth", "sxtw", "uxtb", "uxth", "uxtw"})) {
    const Operand part = resized(source, 1U << std::string_view("bhw").find(in.name[3]));
    return out.move(target, in.name[0] == 's' ? as_signed(part) : part);
  }
  if (in.name == "clz") return out.put(Action::leading_zeros, target, source);
  if (in.name == "rev") return out.put(Action::swap_bytes, target, source);
  if (in.name == "extr") {
    const std::uint64_t position = in.plain(3).number;
    return out.put(Action::bit_or, target, out.value(Action::shift_right, in.plain(2), constant(position)),
                   out.value(Action::shift_left, source, constant((target.size * 8) - position)));
  }
  return in.is({"ubfx", "sbfx", "bfxil", "ubfiz", "sbfiz", "bfi"}) && translate_field(in);
}

bool translate_conditional(const Decoded& in) {
  Lowering& out = in.out;
  const Operand target = in.plain(0);
  if (in.name == "cset") return test(in, target);
  if (in.name == "csetm") return test(in, decision) && out.put(Action::subtract, target, constant(0), decision);
  if (in.is({"ccmp", "ccmn"})) {
    const std::uint64_t nzcv = in.plain(2).number;
    const auto flag = [nzcv](unsigned bit, Flag meaning) { return (nzcv & bit) != 0 ? unsigned{meaning} : 0U; };
    test(in, decision);
    out.put(in.name == "ccmp" ? Action::subtract : Action::add, out.temporary(target.size), target, in.plain(1),
            in.name == "ccmp" ? Sets::flags : Sets::flags_with_carry_inverted);
    return out.put(Action::choose, flags, flags,
                   constant(flag(8, sign) | flag(4, zero) | (flag(2, carry) ^ carry) | flag(1, overflow)));
  }
  if (!in.is({"csel", "csinc", "csinv", "csneg", "cinc", "cinv", "cneg"})) return false;
  const bool is_alias = in.count() == 2;
  Operand changed = in.plain(is_alias ? 1 : 2);
  if (in.name.ends_with("inc")) changed = out.value(Action::add, changed, constant(1));
  if (in.name.ends_with("inv")) changed = out.value(Action::bit_xor, changed, all_ones);
  if (in.name.ends_with("neg")) changed = out.value(Action::subtract, constant(0), changed);
  test(in, decision);
  return out.put(Action::choose, target, is_alias ? changed : in.plain(1), is_alias ? in.plain(1) : changed);
}

bool translate_system(std::uint32_t word, Lowering& out) {
  constexpr std::uint32_t read_thread_pointer = 0xd53bd040;
  // Branch targets and pointer authentication are hints, which a processor may ignore.
  constexpr std::uint32_t hint = 0xd503201f, hint_number = 0xfe0;
  const auto which = static_cast<Register>(word & 31);
  const Operand value = which == 31 ? constant(0) : Operand::of_register(which);
  if (reads_fpcr(word)) return out.put(Action::read_float_mode, value, {});
  if (writes_fpcr(word)) return out.put(Action::write_float_mode, {}, value);
  if ((word & ~31U) == read_thread_pointer) return out.move(value, Operand::of_register(thread_register));
  return (word & ~hint_number) == hint;
}

}  // namespace

const Convention convention = {.arguments = {0, 1, 2, 3, 4, 5},
                               .result = 0,
                               .stack_pointer = stack_pointer,
                               .link = link_register,
                               .scratch = 0x4007ffff,
                               .flush_to_zero = 1U << 24};

Operand register_of(unsigned id) {
  if (id >= ARM64_REG_X0 && id <= ARM64_REG_X28) return Operand::of_register(static_cast<Register>(id - ARM64_REG_X0));
  if (id >= ARM64_REG_W0 && id <= ARM64_REG_W30) {
    return Operand::of_register(static_cast<Register>(id - ARM64_REG_W0), 4);
  }
  if (id == ARM64_REG_X29) return Operand::of_register(frame_pointer);
  if (id == ARM64_REG_X30) return Operand::of_register(link_register);
  if (id == ARM64_REG_SP) return Operand::of_register(stack_pointer);
  if (id == ARM64_REG_XZR || id == ARM64_REG_WZR) return resized(constant(0), id == ARM64_REG_XZR ? 8 : 4);
  if (id == ARM64_REG_NZCV) return flags;
  constexpr std::array<unsigned, 6> banks = {ARM64_REG_B0, ARM64_REG_H0, ARM64_REG_S0,
                                             ARM64_REG_D0, ARM64_REG_Q0, ARM64_REG_V0};
  for (unsigned bank = 0; bank < banks.size(); ++bank) {
    if (id - banks.at(bank) < 32) return vector_register(id - banks.at(bank), std::min(1U << bank, 16U));
  }
  return {};
}

Operand Decoded::plain(std::size_t index) const {
  if (index >= count()) return {};
  const cs_arm64_op& source = detail.operands[index];
  if (source.type == ARM64_OP_IMM) return Operand::of_constant(source.imm);
  return source.type == ARM64_OP_REG ? register_of(source.reg) : Operand();
}

Operand Decoded::shifted(std::size_t index) const {
  return index < count() ? extended(plain(index), detail.operands[index]) : Operand();
}

Operand Decoded::extended(Operand value, const cs_arm64_op& how) const {
  if (how.ext != ARM64_EXT_INVALID) {
    value = resized(value, 1U << ((how.ext - ARM64_EXT_UXTB) % 4));
    value.is_signed = how.ext >= ARM64_EXT_SXTB;
  }
  const unsigned amount = how.shift.value % 64;
  if (amount == 0) return value;
  switch (how.shift.type) {
    case ARM64_SFT_LSL:
      if (value.kind == Kind::constant) return constant(value.number << amount);
      return out.value(Action::shift_left, value, constant(amount));
    case ARM64_SFT_LSR:
      return out.value(Action::shift_right, value, constant(amount));
    case ARM64_SFT_ASR:
      return out.value(Action::shift_right, as_signed(value), constant(amount));
    case ARM64_SFT_ROR:
      return out.value(Action::rotate_right, value, constant(amount), value.size);
    default:
      return {};
  }
}

bool translate(const cs_insn& source, Instruction& instruction, Lowering& out) {
  const Decoded in{source.mnemonic, source.detail->arm64, out};
  instruction.flow = flow_of(in.name);
  if (instruction.flow != Flow::next) {
    instruction.destination = in.plain(instruction.flow == Flow::branch ? in.count() - 1 : 0);
    return instruction.flow != Flow::branch || decide_branch(in);
  }
  const auto word = Bytes({reinterpret_cast<const char*>(source.bytes), 4}).read<std::uint32_t>(0);
  if (translate_system(word, out) || translate_memory(in, instruction)) return true;
  if (is_vector(in.plain(0)) || is_vector(in.plain(1))) {
    if (in.name == "fcsel") test(in, decision);
    if (out.is_exact() && translate_vector(in)) return true;
  } else if (translate_arithmetic(in) || translate_conditional(in) || translate_bits(in) || translate_product(in)) {
    return true;
  }
  if (in.plain(0).kind == Kind::in_register && !in.name.starts_with("st")) out.forget(in.plain(0));
  if (in.detail.update_flags || contains(in.name, "cmp")) out.forget(flags);
  return false;
}

}  // namespace linkclash::binary::code::aarch64
