#include <capstone/capstone.h>

#include <span>
#include <utility>

#include "architectures.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary::code::x86_64 {
namespace {

constexpr Register rax = 0, rcx = 1, rdx = 2, rsp = 4, rsi = 6, rdi = 7, r8 = 8, r9 = 9;
constexpr std::array high_bytes = {X86_REG_AH, X86_REG_CH, X86_REG_DH, X86_REG_BH};

constexpr auto register_numbers = [] {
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
  std::array<Register, X86_REG_ENDING> numbers{};
  numbers.fill(no_register);
  for (Register index = 0; index < 8; ++index) {
    for (const x86_reg id : first_eight.at(index)) numbers.at(id) = index;
    for (const x86_reg first : {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B})
      numbers.at(first + index) = r8 + index;
    if (index < high_bytes.size()) numbers.at(high_bytes.at(index)) = index;
  }
  return numbers;
}();

Operand operand_of(const cs_x86_op& source, std::uint64_t next_address) {
  if (source.type == X86_OP_IMM) return Operand::of_constant(source.imm);
  if (source.type == X86_OP_REG) return Operand::of_register(register_of(source.reg), source.size);
  if (source.type != X86_OP_MEM || source.mem.index != X86_REG_INVALID || source.mem.segment != X86_REG_INVALID) {
    return {};
  }
  Operand memory = Operand::of_memory(register_of(source.mem.base), source.mem.disp, source.size);
  if (source.mem.base == X86_REG_RIP) memory.number += next_address;
  return memory;
}

Step address_of(const Operand& target, const Operand& memory) {
  if (memory.kind != Operand::Kind::in_memory) return {.target = target};
  const Operand base = memory.base == no_register ? Operand::of_constant(0) : Operand::of_register(memory.base);
  return {Action::add, target, base, {.kind = Operand::Kind::constant, .number = memory.number}};
}

/// Compilers shorten `or eax, 0x8000` to `or ah, 0x80`. This widens it again.
Step bitwise(Action action, const cs_x86_op& source, Operand target, Operand mask) {
  if (target.kind == Operand::Kind::in_register && target.size < 4 && mask.kind == Operand::Kind::constant) {
    const unsigned shift = has(high_bytes, source.reg) ? 8 : 0;
    const std::uint64_t part = (target.size == 1 ? 0xffU : 0xffffU) << shift;
    mask.number = ((mask.number << shift) & part) | (action == Action::bit_and ? ~part : 0);
    target.size = 8;
  }
  return {action, target, target, mask};
}

void note_touched(const cs_insn& source, Instruction& instruction) {
  if (source.id == X86_INS_LEA || source.id == X86_INS_NOP) return;
  const cs_x86& detail = source.detail->x86;
  for (cs_x86_op operand : std::span(detail.operands, detail.op_count)) {
    if (operand.type != X86_OP_MEM) continue;
    instruction.is_indexed = std::exchange(operand.mem.index, X86_REG_INVALID) != X86_REG_INVALID;
    instruction.touched = operand_of(operand, instruction.next);
  }
  // Capstone's own access bits are wrong for many vector stores.
  const std::string_view name = source.mnemonic;
  const bool only_reads = name.starts_with("cmp") || name == "test" || name == "push" || name == "bt" ||
                          name.ends_with("div") || name.ends_with("mul") || name.starts_with("fld") ||
                          name.starts_with("prefetch") || instruction.flow != Flow::next;
  instruction.writes = detail.op_count > 0 && detail.operands[0].type == X86_OP_MEM && !only_reads;
}

Flow flow_of(const cs_insn& source) {
  if (source.id == X86_INS_CALL) return Flow::call;
  if (source.id == X86_INS_JMP) return Flow::jump;
  if (source.id == X86_INS_RET) return Flow::leave;
  if (source.id == X86_INS_UD2 || source.id == X86_INS_INT3 || source.id == X86_INS_HLT) return Flow::trap;
  return has(std::span(source.detail->groups, source.detail->groups_count), X86_GRP_JUMP) ? Flow::branch : Flow::next;
}

}  // namespace

const Convention convention = {.arguments = {rdi, rsi, rdx, rcx, r8, r9},
                               .result = rax,
                               .stack_pointer = rsp,
                               .scratch = 0x0fc7,
                               .stub_scratch = 0,
                               .flush_to_zero = 0x8040};

Register register_of(unsigned id) { return id < register_numbers.size() ? register_numbers.at(id) : no_register; }

bool translate(const cs_insn& source, Instruction& instruction) {
  const cs_x86& detail = source.detail->x86;
  const Operand first = detail.op_count > 0 ? operand_of(detail.operands[0], instruction.next) : Operand();
  const Operand second = detail.op_count > 1 ? operand_of(detail.operands[1], instruction.next) : Operand();
  instruction.flow = flow_of(source);
  note_touched(source, instruction);
  if (instruction.flow != Flow::next) {
    instruction.destination = first;
    return true;
  }

  const Operand stack = Operand::of_register(rsp);
  const Operand top = Operand::of_memory(rsp, 0, 8);
  const auto as = [&](std::initializer_list<Step> steps) {
    instruction.steps = steps;
    return true;
  };
  switch (source.id) {
    case X86_INS_NOP:
    case X86_INS_CMP:
    case X86_INS_TEST:
      return true;
    case X86_INS_MOV:
    case X86_INS_MOVABS:
      return as({{Action::move, first, second}});
    case X86_INS_LEA:
      return as({address_of(first, second)});
    case X86_INS_ADD:
      return as({{Action::add, first, first, second}});
    case X86_INS_SUB:
      if (second.kind != Operand::Kind::constant) break;
      return as({{Action::add, first, first, {.kind = second.kind, .number = 0 - second.number}}});
    case X86_INS_XOR:
      if (detail.operands[0].type != X86_OP_REG || second.kind != first.kind || second.base != first.base) break;
      return as({{Action::move, first, Operand::of_constant(0)}});
    case X86_INS_OR:
      return as({bitwise(Action::bit_or, detail.operands[0], first, second)});
    case X86_INS_AND:
      return as({bitwise(Action::bit_and, detail.operands[0], first, second)});
    case X86_INS_PUSH:
      return as({{Action::add, stack, stack, Operand::of_constant(-8)}, {Action::move, top, first}});
    case X86_INS_POP:
      return as({{Action::move, first, top}, {Action::add, stack, stack, Operand::of_constant(8)}});
    case X86_INS_STMXCSR:
    case X86_INS_VSTMXCSR:
      return as({{Action::read_float_mode, first}});
    case X86_INS_LDMXCSR:
    case X86_INS_VLDMXCSR:
      return as({{.action = Action::write_float_mode, .left = first}});
    default:
      break;
  }
  if (first.kind == Operand::Kind::in_memory) instruction.steps.push_back({.target = first});
  return false;
}

}  // namespace linkclash::binary::code::x86_64
