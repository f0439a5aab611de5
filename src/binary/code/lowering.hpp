// Builds the steps of one instruction, for the translators of both architectures.
#pragma once

#include "linkclash/binary/instruction.hpp"

namespace linkclash::binary::code {

inline Operand constant(std::uint64_t value) { return {.kind = Operand::Kind::constant, .number = value}; }
inline Operand as_signed(Operand operand) {
  operand.is_signed = true;
  return operand;
}
inline Operand resized(Operand operand, unsigned size) {
  operand.size = static_cast<std::uint8_t>(size);
  return operand;
}
inline bool is_vector(const Operand& operand) {
  return operand.kind == Operand::Kind::in_register && operand.base >= first_vector;
}
inline Operand vector_register(unsigned number, unsigned size) {
  return resized(Operand::of_register(static_cast<Register>(first_vector + (number * 4))), size);
}
/// Element `index` of a vector register, or of memory.
Operand lane(Operand whole, unsigned index, unsigned size);

inline const Operand flags = Operand::of_register(flags_register);
inline const Operand decision = Operand::of_register(decision_register);
/// No instruction names it, so a result can be built here while its sources are still read.
inline const Operand spare_vector = vector_register(32, 32);

class Lowering {
 public:
  Lowering(Detail detail, std::vector<Step>& steps) : detail_(detail), steps_(steps) {}

  [[nodiscard]] bool is_exact() const { return detail_ == Detail::exact; }
  /// These all return true, so that a translator can end with `return out.put(...)`.
  bool put(Action action, const Operand& target, const Operand& left, const Operand& right = {},
           Sets sets = Sets::nothing);
  bool move(const Operand& target, const Operand& source) { return put(Action::move, target, source); }
  bool forget(const Operand& target);
  bool test(const Operand& target, Condition condition);
  /// The first `size` bytes of a vector or of memory.
  bool move_vector(const Operand& target, const Operand& source, unsigned size);
  /// Bytes `from` up to `to` of a vector register.
  bool clear_vector(const Operand& target, unsigned from, unsigned to);

  /// Temporaries are reused in rotation, so one is overwritten after 28 more.
  Operand temporary(unsigned size = 8);
  /// The result, in a temporary.
  Operand value(Action action, const Operand& left, const Operand& right = {}, unsigned size = 8);

 private:
  Detail detail_;
  std::vector<Step>& steps_;
  unsigned temporaries_ = 0;
};

}  // namespace linkclash::binary::code
