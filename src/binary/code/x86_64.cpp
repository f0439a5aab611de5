// x86-64's general instructions.
#include <capstone/capstone.h>

#include <optional>
#include <utility>

#include "architectures.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary::code::x86_64 {
namespace {

using Kind = Operand::Kind;

constexpr Register rax = 0, rcx = 1, rdx = 2, rsp = 4, rbp = 5, rsi = 6, rdi = 7, r8 = 8, r9 = 9, r10 = 10, r11 = 11;

constexpr auto registers = [] {
  constexpr std::array<std::array<x86_reg, 4>, 8> first_eight = {{
      {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL},
      {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL},
      {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL},
      {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL},
      {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
      {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
      {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
      {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
  }};
  constexpr std::array later = {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B};
  constexpr std::array high_bytes = {X86_REG_AH, X86_REG_CH, X86_REG_DH, X86_REG_BH};
  std::array<Operand, X86_REG_ENDING> all{};
  all.fill(Operand());  // GCC leaves zeros in the elements that a constant expression skips.
  const auto set = [&all](unsigned id, unsigned which, unsigned size) {
    all.at(id) = {.kind = Kind::in_register,
                  .base = static_cast<Register>(which),
                  .size = static_cast<std::uint8_t>(size),
                  .merges = size < 4};
  };
  for (unsigned index = 0; index < 8; ++index) {
    for (unsigned part = 0; part < 4; ++part) {
      set(first_eight.at(index).at(part), index, 8 >> part);
      set(later.at(part) + index, r8 + index, 8 >> part);
    }
  }
  for (unsigned index = 0; index < high_bytes.size(); ++index) {
    set(high_bytes.at(index), index, 1);
    all.at(high_bytes.at(index)).number = 1;
  }
  for (unsigned index = 0; index < 32; ++index) {
    set(X86_REG_XMM0 + index, first_vector + (index * 4), 16);
    set(X86_REG_YMM0 + index, first_vector + (index * 4), 32);
    set(X86_REG_ZMM0 + index, first_vector + (index * 4), 64);
  }
  set(X86_REG_EFLAGS, flags_register, 8);
  return all;
}();

Operand general(Register which, unsigned size = 8) {
  Operand operand = resized(Operand::of_register(which), size);
  operand.merges = size < 4;
  return operand;
}

Operand operand_of(const cs_x86_op& source, std::uint64_t next_address, Lowering& out) {
  if (source.type == X86_OP_IMM) return Operand::of_constant(source.imm);
  if (source.type == X86_OP_REG) return register_of(source.reg);
  if (source.type != X86_OP_MEM || source.mem.segment == X86_REG_GS) return {};
  Operand memory = Operand::of_memory(register_of(source.mem.base).base, source.mem.disp, source.size);
  memory.index = register_of(source.mem.index).base;
  memory.scale = static_cast<std::uint8_t>(source.mem.scale);
  if (source.mem.base == X86_REG_RIP) memory.number += next_address;
  if (source.mem.segment == X86_REG_FS) {
    memory.base = memory.base == no_register
                      ? thread_register
                      : out.value(Action::add, general(memory.base), general(thread_register)).base;
  }
  return memory;
}

void note_touched(const cs_insn& source, std::span<const Operand> operands, Instruction& instruction) {
  if (source.id == X86_INS_LEA || source.id == X86_INS_NOP) return;
  for (Operand operand : operands) {
    if (operand.kind != Kind::in_memory || operand.base > no_register) continue;
    instruction.is_indexed = std::exchange(operand.index, no_register) != no_register;
    instruction.touched = operand;
  }
  // Capstone's own access bits are wrong for many vector stores.
  const std::string_view name = source.mnemonic;
  const bool only_reads = name == "cmp" || name.starts_with("cmps") || name == "test" || name == "push" ||
                          name == "bt" || name.ends_with("div") || name.ends_with("mul") || name.starts_with("fld") ||
                          name.starts_with("prefetch") || instruction.flow != Flow::next;
  instruction.writes = !operands.empty() && operands[0].kind == Kind::in_memory && !only_reads;
}

Flow flow_of(const cs_insn& source) {
  if (source.id == X86_INS_CALL) return Flow::call;
  if (source.id == X86_INS_JMP) return Flow::jump;
  if (source.id == X86_INS_RET) return Flow::leave;
  if (source.id == X86_INS_UD2 || source.id == X86_INS_INT3 || source.id == X86_INS_HLT) return Flow::trap;
  return has(std::span(source.detail->groups, source.detail->groups_count), X86_GRP_JUMP) ? Flow::branch : Flow::next;
}

/// From the end of a mnemonic such as `jne`, `setne` or `cmovne`.
bool test(const Operand& target, std::string_view suffix, Lowering& out) {
  // In the order of Condition.
  constexpr auto suffixes = std::to_array<std::string_view>(
      {"e", "ne", "b", "ae", "be", "a", "l", "ge", "le", "g", "s", "ns", "o", "no", "p", "np"});
  const auto* const found = std::ranges::find(suffixes, suffix);
  if (found == suffixes.end()) return out.forget(target);
  return out.test(target, static_cast<Condition>(found - suffixes.begin()));
}

bool load_address(const Operand& target, const Operand& memory, Lowering& out) {
  if (memory.kind != Kind::in_memory) return out.forget(target);
  Operand base = memory.base == no_register ? constant(0) : general(memory.base);
  if (memory.index != no_register) {
    const Operand index = general(memory.index);
    const Operand shift = constant(std::countr_zero(memory.scale));
    base = out.value(Action::add, base, memory.scale == 1 ? index : out.value(Action::shift_left, index, shift));
  }
  return out.put(Action::add, target, base, constant(memory.number));
}

bool multiply_wide(const Operand& factor, bool is_signed, Lowering& out) {
  if (factor.size == 1) return false;
  const Operand low = general(rax, factor.size);
  const Operand left = is_signed ? as_signed(low) : low;
  const Operand right = is_signed ? as_signed(factor) : factor;
  const Operand high = out.value(Action::multiply_high, left, right, factor.size);
  out.put(Action::multiply, low, left, right);
  out.move(general(rdx, factor.size), high);
  out.move(decision, is_signed ? Operand() : high);
  return out.put(Action::choose, flags, constant(carry | overflow), constant(0));
}

/// The upper half of the dividend must only extend the lower, as it does in all but arithmetic on 128 bits.
bool divide(const Operand& divisor, bool is_signed, Lowering& out) {
  if (divisor.size == 1) return false;
  const Operand low = general(rax, divisor.size);
  const Operand high = general(rdx, divisor.size);
  const Operand left = is_signed ? as_signed(low) : low;
  const Operand right = is_signed ? as_signed(divisor) : divisor;
  out.put(Action::divisor, {}, divisor);
  const Operand extension = is_signed ? out.value(Action::shift_right, left, constant(63), low.size) : constant(0);
  out.put(Action::equal, decision, high, extension);
  const Operand quotient = out.value(Action::choose, out.value(Action::divide, left, right));
  out.put(Action::subtract, high, left, out.value(Action::multiply, quotient, right));
  out.move(low, quotient);
  return out.forget(flags);
}

bool shift(Action action, const Operand& target, const Operand& source, const Operand& count, Sets sets,
           Lowering& out) {
  const Operand limit = constant(target.size == 8 ? 63 : 31);
  return out.put(action, target, source,
                 count.kind == Kind::constant ? count : out.value(Action::bit_and, count, limit), sets);
}

bool test_bit(unsigned id, const Operand& word, const Operand& position, Lowering& out) {
  if (word.kind == Kind::in_memory && position.kind != Kind::constant) return false;
  const Operand number = out.value(Action::bit_and, position, constant((word.size * 8) - 1));
  const Operand bit = out.value(Action::shift_left, constant(1), number);
  out.put(Action::bit_and, decision, word, bit);
  out.put(Action::choose, flags, constant(carry), constant(0));
  if (id == X86_INS_BTS || id == X86_INS_BTR) out.put(Action::bit_or, word, word, bit);
  if (id == X86_INS_BTC || id == X86_INS_BTR) out.put(Action::bit_xor, word, word, bit);
  return true;
}

/// `stos` and `movs`, with the direction flag clear, as the ABI has it.
bool store_string(const Operand& target, const Operand& source, bool repeats, Lowering& out) {
  const Operand count = repeats ? general(rcx) : constant(1);
  const bool copies = source.kind == Kind::in_memory;
  out.put(copies ? Action::copy : Action::fill, target, source, count);
  const Operand distance = out.value(Action::multiply, count, constant(target.size));
  out.put(Action::add, general(rdi), general(rdi), distance);
  if (copies) out.put(Action::add, general(rsi), general(rsi), distance);
  return !repeats || out.move(count, constant(0));
}

bool exchange(unsigned id, const Operand& first, const Operand& second, Lowering& out) {
  const Operand old = out.value(Action::move, first, {}, first.size);
  if (id == X86_INS_CMPXCHG) {
    const Operand expected = general(rax, first.size);
    out.put(Action::subtract, out.temporary(first.size), expected, old, Sets::flags);
    out.test(decision, Condition::equal);
    out.put(Action::choose, first, second, old);
    return out.move(expected, old);
  }
  if (id == X86_INS_XADD) out.put(Action::add, first, old, second, Sets::flags);
  if (id == X86_INS_XCHG) out.move(first, second);
  return out.move(second, old);
}

bool translate_transfer(const cs_insn& source, const Operand& first, const Operand& second, Lowering& out) {
  const Operand stack = general(rsp);
  const auto pop = [&](const Operand& target) {
    out.move(target, Operand::of_memory(rsp, 0, 8));
    return out.put(Action::add, stack, stack, Operand::of_constant(8));
  };
  const auto spread_sign = [&](unsigned size) {
    return out.put(Action::shift_right, general(rdx, size), as_signed(general(rax, size)), constant(63));
  };
  switch (source.id) {
    case X86_INS_MOV:
    case X86_INS_MOVABS:
    case X86_INS_MOVZX:
      return out.move(first, second);
    case X86_INS_MOVSX:
    case X86_INS_MOVSXD:
      return out.move(first, as_signed(second));
    case X86_INS_CDQE:
      return out.move(general(rax), as_signed(general(rax, 4)));
    case X86_INS_CWDE:
      return out.move(general(rax, 4), as_signed(general(rax, 2)));
    case X86_INS_CDQ:
      return spread_sign(4);
    case X86_INS_CQO:
      return spread_sign(8);
    case X86_INS_LEA:
      return load_address(first, second, out);
    case X86_INS_PUSH:
      out.move(Operand::of_memory(rsp, -8, 8), first);
      return out.put(Action::add, stack, stack, Operand::of_constant(-8));
    case X86_INS_POP:
      return pop(first);
    case X86_INS_LEAVE:
      return out.move(stack, general(rbp)) && pop(general(rbp));
    case X86_INS_XCHG:
    case X86_INS_XADD:
    case X86_INS_CMPXCHG:
      return exchange(source.id, first, second, out);
    case X86_INS_STOSB:
    case X86_INS_STOSW:
    case X86_INS_STOSD:
    case X86_INS_STOSQ:
    case X86_INS_MOVSB:
    case X86_INS_MOVSW:
    case X86_INS_MOVSD:
    case X86_INS_MOVSQ:
      if (is_vector(first) || is_vector(second)) return false;
      return store_string(first, second, source.detail->x86.prefix[0] == X86_PREFIX_REP, out);
    case X86_INS_STMXCSR:
    case X86_INS_VSTMXCSR:
      return out.put(Action::read_float_mode, first, {});
    case X86_INS_LDMXCSR:
    case X86_INS_VLDMXCSR:
      return out.put(Action::write_float_mode, {}, first);
    default:
      return false;
  }
}

bool translate_arithmetic(unsigned id, std::span<const Operand, 3> operands, std::size_t count, Lowering& out) {
  const Operand& first = operands[0];
  const Operand& second = operands[1];
  const auto apply = [&](Action action) { return out.put(action, first, first, second, Sets::flags); };
  const auto compare = [&](Action action, const Operand& left, const Operand& right) {
    return out.put(action, out.temporary(first.size), left, right, Sets::flags);
  };
  // Code clears a register, or spreads the carry over it, whatever it held.
  const bool is_with_itself = first.kind == Kind::in_register && second.kind == first.kind &&
                              second.base == first.base && second.number == first.number;
  const Operand none = constant(0);
  switch (id) {
    case X86_INS_ADD:
      return apply(Action::add);
    case X86_INS_ADC:
      return apply(Action::add_with_carry);
    case X86_INS_SBB:
      if (is_with_itself) return out.put(Action::subtract_with_borrow, first, none, none, Sets::flags);
      return apply(Action::subtract_with_borrow);
    case X86_INS_SUB:
    case X86_INS_XOR:
      if (is_with_itself) return out.move(first, none) && out.move(flags, constant(zero | parity));
      return apply(id == X86_INS_SUB ? Action::subtract : Action::bit_xor);
    case X86_INS_OR:
      return apply(Action::bit_or);
    case X86_INS_AND:
      return apply(Action::bit_and);
    case X86_INS_CMP:
      return compare(Action::subtract, first, second);
    case X86_INS_TEST:
      return compare(Action::bit_and, first, second);
    case X86_INS_INC:
    case X86_INS_DEC:
      return out.put(id == X86_INS_INC ? Action::add : Action::subtract, first, first, constant(1),
                     Sets::flags_but_carry);
    case X86_INS_NEG:
      return out.put(Action::subtract, first, none, first, Sets::flags);
    case X86_INS_NOT:
      return out.put(Action::bit_xor, first, first, Operand::of_constant(-1));
    case X86_INS_IMUL:
      if (count == 1) return multiply_wide(first, true, out);
      return out.put(Action::multiply, first, second, count == 3 ? operands[2] : first, Sets::flags);
    case X86_INS_MUL:
      return multiply_wide(first, false, out);
    case X86_INS_DIV:
    case X86_INS_IDIV:
      return divide(first, id == X86_INS_IDIV, out);
    default:
      return false;
  }
}

bool translate_bits(unsigned id, std::span<const Operand, 3> operands, Lowering& out) {
  const Operand& first = operands[0];
  const Operand& second = operands[1];
  const Operand count = second.kind == Kind::unknown ? constant(1) : second;
  switch (id) {
    case X86_INS_SHL:
    case X86_INS_SAL:
      return shift(Action::shift_left, first, first, count, Sets::flags, out);
    case X86_INS_SHR:
    case X86_INS_SAR:
      return shift(Action::shift_right, first, id == X86_INS_SAR ? as_signed(first) : first, count, Sets::flags, out);
    case X86_INS_SHLX:
      return shift(Action::shift_left, first, second, operands[2], Sets::nothing, out);
    case X86_INS_SHRX:
    case X86_INS_SARX:
      return shift(Action::shift_right, first, id == X86_INS_SARX ? as_signed(second) : second, operands[2],
                   Sets::nothing, out);
    case X86_INS_ROR:
      return out.put(Action::rotate_right, first, first, count);
    case X86_INS_ROL:
      return out.put(Action::rotate_right, first, first, out.value(Action::subtract, constant(0), count));
    case X86_INS_BSWAP:
      return out.put(Action::swap_bytes, first, first);
    case X86_INS_POPCNT:
      return out.put(Action::count_ones, first, second, {}, Sets::flags);
    case X86_INS_LZCNT:
      return out.put(Action::leading_zeros, first, second, {}, Sets::flags);
    case X86_INS_TZCNT:
      return out.put(Action::trailing_zeros, first, second, {}, Sets::flags);
    case X86_INS_BSF:
    case X86_INS_BSR: {
      out.put(Action::bit_and, resized(decision, first.size), second, second, Sets::flags);
      const Operand zeros =
          out.value(id == X86_INS_BSF ? Action::trailing_zeros : Action::leading_zeros, second, {}, first.size);
      const Operand flip = constant(id == X86_INS_BSF ? 0 : (first.size * 8) - 1);
      return out.put(Action::choose, first, out.value(Action::bit_xor, zeros, flip), first);
    }
    case X86_INS_BT:
    case X86_INS_BTS:
    case X86_INS_BTR:
    case X86_INS_BTC:
      return test_bit(id, first, second, out);
    default:
      return false;
  }
}

}  // namespace

const Convention convention = {.arguments = {rdi, rsi, rdx, rcx, r8, r9},
                               .result = rax,
                               .stack_pointer = rsp,
                               .link = no_register,
                               .scratch = 0x0fc7,
                               .flush_to_zero = 0x8040};

// Windows passes four arguments in registers. r10 and r11 only fill the array.
const Convention windows_convention = {.arguments = {rcx, rdx, r8, r9, r10, r11},
                                       .result = rax,
                                       .stack_pointer = rsp,
                                       .link = no_register,
                                       .scratch = 0x0f07,
                                       .flush_to_zero = 0x8040};

Operand register_of(unsigned id) { return id < registers.size() ? registers.at(id) : Operand(); }

bool translate(const cs_insn& source, Instruction& instruction, Lowering& out) {
  if (source.id == X86_INS_NOP || source.id == X86_INS_ENDBR64) return true;
  const cs_x86& detail = source.detail->x86;
  std::array<Operand, std::size(cs_x86{}.operands)> all;
  for (std::size_t index = 0; index < detail.op_count; ++index) {
    all.at(index) = operand_of(detail.operands[index], instruction.next, out);
  }
  const std::span<const Operand> operands(all.data(), detail.op_count);
  const std::span<const Operand, 3> three = std::span(all).first<3>();
  const std::string_view prefixed = source.mnemonic;
  const std::string_view name = prefixed.substr(prefixed.rfind(' ') + 1);
  instruction.flow = flow_of(source);
  note_touched(source, operands, instruction);
  if (instruction.flow != Flow::next) {
    if (out.is_exact() || (all[0].index == no_register && all[0].base <= no_register)) instruction.destination = all[0];
    return instruction.flow != Flow::branch || !out.is_exact() || test(decision, name.substr(1), out);
  }

  if (translate_transfer(source, all[0], all[1], out) || translate_arithmetic(source.id, three, operands.size(), out) ||
      translate_bits(source.id, three, out)) {
    return true;
  }
  if (name.starts_with("set")) return test(all[0], name.substr(3), out);
  if (name.starts_with("cmov")) {
    return test(decision, name.substr(4), out) && out.put(Action::choose, all[0], all[1], all[0]);
  }
  if (out.is_exact() && translate_vector(name, operands, out)) return true;
  if (instruction.writes || all[0].kind == Kind::in_register) out.forget(all[0]);
  if (contains(name, "test") || contains(name, "comi")) out.forget(flags);
  return false;
}

}  // namespace linkclash::binary::code::x86_64
