// Instructions are told apart by mnemonic: Capstone gives an alias such as `mov` the id of whatever encodes it.
#include <capstone/capstone.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "architectures.hpp"

namespace linkclash::binary::code::aarch64 {
namespace {

constexpr Register frame_pointer = 29, link_register = 30, stack_pointer = 31;

std::uint8_t size_of(unsigned id) {
  if (id >= ARM64_REG_Q0 && id <= ARM64_REG_Q31) return 16;
  const bool is_word = (id >= ARM64_REG_W0 && id <= ARM64_REG_W30) || (id >= ARM64_REG_S0 && id <= ARM64_REG_S31);
  return is_word || id == ARM64_REG_WZR ? 4 : 8;
}

Operand operand_of(const cs_arm64_op& source) {
  if (source.type == ARM64_OP_IMM) {
    const unsigned shift = source.shift.type == ARM64_SFT_LSL ? source.shift.value % 64 : 0;
    return {.kind = Operand::Kind::constant, .number = static_cast<std::uint64_t>(source.imm) << shift};
  }
  if (source.type != ARM64_OP_REG || source.shift.value != 0 || source.ext != ARM64_EXT_INVALID) return {};
  if (source.reg == ARM64_REG_XZR || source.reg == ARM64_REG_WZR) return Operand::of_constant(0);
  return Operand::of_register(register_of(source.reg), size_of(source.reg));
}

Flow flow_of(std::string_view name) {
  if (name == "bl" || name.starts_with("blr")) return Flow::call;
  if (name == "b" || name == "br" || name.starts_with("bra")) return Flow::jump;
  if (name.starts_with("ret")) return Flow::leave;
  if (name == "brk" || name == "udf") return Flow::trap;
  const bool branches = name.starts_with("b.") || name == "cbz" || name == "cbnz" || name == "tbz" || name == "tbnz";
  return branches ? Flow::branch : Flow::next;
}

void note_touched(std::string_view name, const cs_arm64& detail, Instruction& instruction) {
  const std::span operands(detail.operands, detail.op_count);
  const auto memory = std::ranges::find(operands, ARM64_OP_MEM, &cs_arm64_op::type);
  if (memory == operands.end() || register_of(memory->mem.base) == no_register) return;
  unsigned size = size_of(operands[0].reg) * (name == "ldp" || name == "stp" ? 2 : 1);
  if (name.ends_with('b')) size = 1;
  if (name.ends_with('h')) size = 2;
  if (name.ends_with("sw")) size = 4;
  instruction.touched = Operand::of_memory(register_of(memory->mem.base), memory->mem.disp, size);
  instruction.is_indexed = memory->mem.index != ARM64_REG_INVALID;
  instruction.writes = name.starts_with("st");
}

/// One or two registers, the memory, and perhaps a step for its base register to take afterwards.
bool translate_transfer(const cs_arm64& detail, bool is_load, std::vector<Step>& steps) {
  const std::span operands(detail.operands, detail.op_count);
  if (is_load && operands.size() == 2 && operands[1].type == ARM64_OP_IMM) {
    const Operand literal = Operand::of_memory(no_register, operands[1].imm, size_of(operands[0].reg));
    steps.push_back({Action::move, operand_of(operands[0]), literal});
    return true;
  }
  const std::size_t count = operands.size() > 2 && operands[2].type == ARM64_OP_MEM ? 2 : 1;
  if (operands.size() <= count || operands[count].type != ARM64_OP_MEM) return false;
  const arm64_op_mem& memory = operands[count].mem;
  const Register base = register_of(memory.base);
  if (memory.index != ARM64_REG_INVALID || base == no_register) return false;

  const bool moves_after = operands.size() > count + 1;
  const std::uint8_t size = size_of(operands[0].reg);
  for (std::size_t index = 0; index < count; ++index) {
    const Operand place = Operand::of_memory(base, memory.disp + static_cast<std::int64_t>(index * size), size);
    const Operand value = operand_of(operands[index]);
    steps.push_back(is_load ? Step{Action::move, value, place} : Step{Action::move, place, value});
  }
  // A pair that overwrites its own base must do so last.
  if (is_load && count == 2 && steps.front().target.base == base) std::swap(steps.front(), steps.back());
  if (detail.writeback) {
    const Operand distance = moves_after ? operand_of(operands.back()) : Operand::of_constant(memory.disp);
    steps.push_back({Action::add, Operand::of_register(base), Operand::of_register(base), distance});
  }
  return true;
}

bool translate_arithmetic(std::string_view name, const cs_arm64& detail, std::vector<Step>& steps) {
  if (detail.op_count < 2) return false;
  const Operand target = operand_of(detail.operands[0]);
  const Operand left = operand_of(detail.operands[1]);
  Operand right = detail.op_count > 2 ? operand_of(detail.operands[2]) : Operand();
  if (name == "mov" || name == "movz" || name == "adr" || name == "adrp") {
    steps = {{Action::move, target, left}};
  } else if (name == "movk") {
    const std::uint64_t field = std::uint64_t{0xffff} << (detail.operands[1].shift.value % 64);
    steps = {{Action::bit_and, target, target, {.kind = Operand::Kind::constant, .number = ~field}},
             {Action::bit_or, target, target, left}};
  } else if (name == "add" || (name == "sub" && right.kind == Operand::Kind::constant)) {
    if (name == "sub") right.number = 0 - right.number;
    steps = {{Action::add, target, left, right}};
  } else if (name == "orr" || name == "and") {
    steps = {{name == "orr" ? Action::bit_or : Action::bit_and, target, left, right}};
  }
  return !steps.empty();
}

}  // namespace

const Convention convention = {.arguments = {0, 1, 2, 3, 4, 5},
                               .result = 0,
                               .stack_pointer = stack_pointer,
                               .scratch = 0x4007ffff,
                               .stub_scratch = 0x30000,
                               .flush_to_zero = 1U << 24};

Register register_of(unsigned id) {
  if (id >= ARM64_REG_X0 && id <= ARM64_REG_X28) return static_cast<Register>(id - ARM64_REG_X0);
  if (id >= ARM64_REG_W0 && id <= ARM64_REG_W30) return static_cast<Register>(id - ARM64_REG_W0);
  if (id == ARM64_REG_X29) return frame_pointer;
  if (id == ARM64_REG_X30) return link_register;
  return id == ARM64_REG_SP ? stack_pointer : no_register;
}

bool translate(const cs_insn& source, Instruction& instruction) {
  const std::string_view name = source.mnemonic;
  const cs_arm64& detail = source.detail->arm64;
  instruction.flow = flow_of(name);
  if (instruction.flow != Flow::next) {
    const int position = instruction.flow == Flow::branch ? detail.op_count - 1 : 0;
    if (detail.op_count > 0) instruction.destination = operand_of(detail.operands[position]);
    return true;
  }

  note_touched(name, detail, instruction);
  const auto word = Bytes({reinterpret_cast<const char*>(source.bytes), 4}).read<std::uint32_t>(0);
  if (writes_fpcr(word) || reads_fpcr(word)) {
    const auto which = static_cast<Register>(word & 31);
    const Operand value = which == 31 ? Operand::of_constant(0) : Operand::of_register(which);
    instruction.steps = {reads_fpcr(word) ? Step{Action::read_float_mode, value}
                                          : Step{.action = Action::write_float_mode, .left = value}};
    return true;
  }
  if (name == "cmp" || name == "cmn" || name == "tst" || name == "ccmp" || name == "ccmn") return true;
  if (name == "ldr" || name == "ldur" || name == "ldp") return translate_transfer(detail, true, instruction.steps);
  if (name == "str" || name == "stur" || name == "stp") return translate_transfer(detail, false, instruction.steps);
  return translate_arithmetic(name, detail, instruction.steps);
}

}  // namespace linkclash::binary::code::aarch64
