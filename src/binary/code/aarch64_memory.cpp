// AArch64's loads, stores and atomic instructions. With one thread, an exclusive store always succeeds.
#include "aarch64_operands.hpp"

namespace linkclash::binary::code::aarch64 {
namespace {

unsigned size_in_memory(const Decoded& in, const Operand& value) {
  if (in.name.ends_with("sw")) return 4;
  if (in.name.ends_with('h')) return 2;
  return in.name.ends_with('b') ? 1 : value.size;
}

void transfer(const Decoded& in, const Operand& value, const Operand& place) {
  const bool is_load = in.name[0] == 'l';
  if (is_vector(value)) {
    in.out.move_vector(is_load ? value : place, is_load ? place : value, place.size);
    if (is_load) in.out.clear_vector(value, place.size, 16);
  } else if (is_load) {
    in.out.move(value, in.name[in.name.size() - 2] == 's' ? as_signed(place) : place);
  } else {
    in.out.move(place, value);
  }
}

bool translate_atomic(const Decoded& in, const Operand& place) {
  const bool adds = in.name.starts_with("ldadd");
  const bool compares = in.name.starts_with("cas") && !in.name.starts_with("casp");
  if (!adds && !compares && !in.name.starts_with("swp")) return false;
  const Operand old = in.out.value(Action::move, place);
  if (compares) {
    in.out.put(Action::equal, decision, old, resized(in.plain(0), place.size));
    in.out.put(Action::choose, place, in.plain(1), old);
  } else {
    in.out.put(Action::add, place, in.plain(0), adds ? old : constant(0));
  }
  return in.out.move(in.plain(compares ? 0 : 1), old);
}

/// `count` registers come before the memory.
bool translate_transfers(const Decoded& in, std::size_t count, Operand place) {
  const std::string_view name = in.name;
  if (name.starts_with("stxr") || name.starts_with("stlxr")) {
    transfer(in, in.plain(1), resized(place, size_in_memory(in, in.plain(1))));
    return in.out.move(in.plain(0), constant(0));
  }
  if (name == "ld1" || name == "st1" || name == "ld1r") {
    const cs_arm64_op& first = in.detail.operands[0];
    const unsigned size = element_size(first);
    if (count != 1 || size == 0 || (name != "ld1r" && first.vector_index < 0)) return false;
    if (name == "ld1r") {
      for (unsigned at = 0; at < 16 / size; ++at) in.out.move(lane(in.plain(0), at, size), resized(place, size));
      return true;
    }
    const Operand element = lane(in.plain(0), first.vector_index, size);
    return name == "ld1" ? in.out.move(element, resized(place, size)) : in.out.move(resized(place, size), element);
  }
  constexpr auto stems =
      std::to_array<std::string_view>({"ldr", "ldur", "ldp", "ldnp", "ldar", "ldapr", "ldapur", "ldxr", "ldaxr", "str",
                                       "stur", "stp", "stnp", "stlr", "stlur"});
  if (std::ranges::none_of(stems, [name](std::string_view stem) { return name.starts_with(stem); })) return false;
  // A pair that overwrites its own base must do so last.
  const bool is_reversed = in.plain(0).base == place.base;
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t index = is_reversed ? count - 1 - turn : turn;
    transfer(in, in.plain(index), lane(place, index, place.size));
  }
  return true;
}

}  // namespace

bool translate_memory(const Decoded& in, Instruction& instruction) {
  if (in.name.starts_with("prf")) return true;
  const unsigned size = size_in_memory(in, in.plain(0));
  if (in.name.starts_with("ldr") && in.count() == 2 && in.detail.operands[1].type == ARM64_OP_IMM) {
    transfer(in, in.plain(0), Operand::of_memory(no_register, in.detail.operands[1].imm, size));
    return true;
  }
  const std::span operands(in.detail.operands, in.count());
  const auto memory = std::ranges::find(operands, ARM64_OP_MEM, &cs_arm64_op::type);
  if (memory == operands.end()) return false;
  const auto count = static_cast<std::size_t>(memory - operands.begin());
  const Operand base = register_of(memory->mem.base);
  if (base.base >= no_register) return false;

  Operand place = Operand::of_memory(base.base, memory->mem.disp, size);
  instruction.touched = resized(place, size * (in.is({"ldp", "stp"}) ? 2 : 1));
  instruction.is_indexed = memory->mem.index != ARM64_REG_INVALID;
  instruction.writes = in.name.starts_with("st");
  if (instruction.is_indexed) {
    place.index = in.out.value(Action::move, in.extended(register_of(memory->mem.index), *memory)).base;
  }
  if (!translate_atomic(in, place) && !translate_transfers(in, count, place)) {
    const bool is_vector_load = in.name[0] == 'l' && is_vector(in.plain(0));
    if (!is_vector_load) in.out.forget(resized(place, size * (is_vector(in.plain(0)) ? count : 1)));
    for (std::size_t index = 0; index < count && !instruction.writes; ++index) in.out.forget(in.plain(index));
  }
  const bool moves_after = count + 1 < in.count();
  if (in.detail.writeback || moves_after) {
    in.out.put(Action::add, base, base, moves_after ? in.plain(count + 1) : Operand::of_constant(memory->mem.disp));
  }
  return true;
}

}  // namespace linkclash::binary::code::aarch64
