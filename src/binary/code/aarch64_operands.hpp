// One decoded AArch64 instruction, for the files that translate its kinds.
#pragma once

#include <capstone/capstone.h>

#include "architectures.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary::code::aarch64 {

/// Instructions are told apart by mnemonic: Capstone gives an alias such as `mov` the id of whatever encodes it.
struct Decoded {
  std::string_view name;
  const cs_arm64& detail;
  Lowering& out;

  [[nodiscard]] std::size_t count() const { return detail.op_count; }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const { return has(names, name); }
  /// An operand without its shift. The zero register is a constant of its size.
  [[nodiscard]] Operand plain(std::size_t index) const;
  /// After its extension and shift, for which this may add steps.
  [[nodiscard]] Operand shifted(std::size_t index) const;
  [[nodiscard]] Operand extended(Operand value, const cs_arm64_op& how) const;
};

bool translate_memory(const Decoded& in, Instruction& instruction);
bool translate_vector(const Decoded& decoded);
/// The size of the elements that an operand names, as 4 for `v0.2s` or `v0.s[1]`; 0 for a scalar.
unsigned element_size(const cs_arm64_op& operand);

}  // namespace linkclash::binary::code::aarch64
