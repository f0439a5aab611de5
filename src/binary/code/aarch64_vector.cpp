// The NEON and floating-point instructions that compilers emit for ordinary code, one element at a time.
#include <optional>

#include "aarch64_operands.hpp"

namespace linkclash::binary::code::aarch64 {
namespace {

struct Arrangement {
  arm64_vas id;
  unsigned element;
  unsigned whole;
};
constexpr auto arrangements = std::to_array<Arrangement>({
    {ARM64_VAS_16B, 1, 16},
    {ARM64_VAS_8B, 1, 8},
    {ARM64_VAS_1B, 1, 1},
    {ARM64_VAS_8H, 2, 16},
    {ARM64_VAS_4H, 2, 8},
    {ARM64_VAS_1H, 2, 2},
    {ARM64_VAS_4S, 4, 16},
    {ARM64_VAS_2S, 4, 8},
    {ARM64_VAS_1S, 4, 4},
    {ARM64_VAS_2D, 8, 16},
    {ARM64_VAS_1D, 8, 8},
});

class VectorInstruction {
 public:
  explicit VectorInstruction(const Decoded& in) : in_(in), out_(in.out), size_(size_of(0)), whole_(whole_of(0)) {}

  bool translate() { return moves() || integers() || floats(); }

 private:
  [[nodiscard]] const cs_arm64_op& operand(std::size_t index) const { return in_.detail.operands[index]; }
  [[nodiscard]] unsigned size_of(std::size_t index) const {
    const unsigned size = element_size(operand(index));
    return size != 0 ? size : std::min<unsigned>(in_.plain(index).size, 8);
  }
  [[nodiscard]] unsigned whole_of(std::size_t index) const {
    const auto* const found = std::ranges::find(arrangements, operand(index).vas, &Arrangement::id);
    return found != arrangements.end() ? found->whole : in_.plain(index).size;
  }
  /// What an operand gives to element `at` of the result.
  [[nodiscard]] Operand element(std::size_t index, unsigned at) const {
    if (index >= in_.count()) return {};
    const cs_arm64_op& source = operand(index);
    if (source.type == ARM64_OP_FP) {
      return constant(size_ == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(source.fp))
                                 : std::bit_cast<std::uint64_t>(source.fp));
    }
    if (!is_vector(in_.plain(index))) return in_.shifted(index);
    return lane(in_.plain(index), source.vector_index >= 0 ? source.vector_index : at, size_of(index));
  }

  /// `compute` gives each element of the result.
  template <typename Compute>
  bool each(const Compute& compute) {
    const Operand target = in_.plain(0);
    if (!is_vector(target)) return out_.move(target, compute(0));
    if (operand(0).vector_index >= 0) return out_.move(element(0, 0), compute(0));
    for (unsigned at = 0; at < whole_ / size_; ++at) out_.move(lane(spare_vector, at, size_), compute(at));
    return out_.move_vector(target, spare_vector, whole_) && out_.clear_vector(target, whole_, 16);
  }
  bool pairwise(Action action) {
    // With an immediate, the target is the other source.
    const std::size_t left = in_.count() == 2 ? 0 : 1;
    return each([&](unsigned at) { return out_.value(action, element(left, at), element(left + 1, at), size_); });
  }
  [[nodiscard]] Operand extended(const Operand& value) const { return in_.name[0] == 's' ? as_signed(value) : value; }

  bool moves() {
    const unsigned count = whole_ / size_;
    if (in_.is({"mov", "fmov", "movi", "dup", "ins", "umov", "smov", "xtn"})) {
      return each([&](unsigned at) { return extended(element(1, at)); });
    }
    if (in_.is({"mvni", "mvn"})) {
      return each([&](unsigned at) { return out_.value(Action::bit_xor, element(1, at), Operand::of_constant(-1)); });
    }
    if (in_.is({"zip1", "zip2"})) {
      return each([&](unsigned at) { return element(1 + (at % 2), (at + (in_.name == "zip2" ? count : 0)) / 2); });
    }
    if (in_.is({"uzp1", "uzp2"})) {
      return each(
          [&](unsigned at) { return element(1 + (at * 2 / count), (at * 2 % count) + (in_.name == "uzp2" ? 1 : 0)); });
    }
    if (in_.name != "ext") return false;
    const auto first = static_cast<unsigned>(in_.plain(3).number % count);
    return each([&](unsigned at) { return element(1 + ((first + at) / count), (first + at) % count); });
  }

  bool integers() {
    if (in_.name == "add") return pairwise(Action::add);
    if (in_.name == "sub") return pairwise(Action::subtract);
    if (in_.name == "mul") return pairwise(Action::multiply);
    if (in_.name == "and") return pairwise(Action::bit_and);
    if (in_.name == "orr") return pairwise(Action::bit_or);
    if (in_.name == "eor") return pairwise(Action::bit_xor);
    if (in_.name == "shl") return pairwise(Action::shift_left);
    if (in_.is({"ushr", "sshr"})) {
      return each([&](unsigned at) { return out_.value(Action::shift_right, extended(element(1, at)), in_.plain(2)); });
    }
    const unsigned half = in_.name.ends_with('2') ? whole_ / size_ : 0;
    if (in_.is({"sshll", "ushll", "sshll2", "ushll2"})) {
      return each(
          [&](unsigned at) { return out_.value(Action::shift_left, extended(element(1, half + at)), in_.plain(2)); });
    }
    if (in_.is({"saddw", "uaddw", "saddw2", "uaddw2"})) {
      return each(
          [&](unsigned at) { return out_.value(Action::add, element(1, at), extended(element(2, half + at))); });
    }
    if (in_.is({"mla", "mls"})) {
      return each([&](unsigned at) {
        return out_.value(in_.name == "mla" ? Action::add : Action::subtract, element(0, at),
                          out_.value(Action::multiply, element(1, at), element(2, at)));
      });
    }
    if (!in_.is({"addv", "addp"}) || in_.count() != 2) return false;
    Operand sum = constant(0);
    for (unsigned at = 0; at < whole_of(1) / size_of(1); ++at) sum = out_.value(Action::add, sum, element(1, at));
    return each([&](unsigned) { return sum; });
  }

  bool floats() {
    if (size_ < 4 || (in_.count() > 1 && size_of(1) < 4)) return false;
    if (in_.name == "fadd") return pairwise(Action::float_add);
    if (in_.name == "fsub") return pairwise(Action::float_subtract);
    if (in_.name == "fmul") return pairwise(Action::float_multiply);
    if (in_.name == "fdiv") return pairwise(Action::float_divide);
    if (in_.name == "fcsel") return pairwise(Action::choose);
    if (in_.is({"fcmp", "fcmpe"})) {
      return out_.put(Action::float_compare, flags, element(0, 0), resized(element(1, 0), size_));
    }
    if (in_.count() != 2 || !in_.is({"fcvt", "scvtf", "ucvtf", "fcvtzs", "fcvtzu"})) return false;
    return each([&](unsigned at) {
      if (in_.name == "fcvt") return out_.value(Action::float_resize, element(1, at), {}, size_);
      if (in_.name.ends_with('f')) return out_.value(Action::float_from_integer, extended(element(1, at)), {}, size_);
      const Operand result = out_.temporary(size_);
      out_.put(Action::float_to_integer, in_.name.ends_with('s') ? as_signed(result) : result, element(1, at));
      return result;
    });
  }

  const Decoded& in_;
  Lowering& out_;
  unsigned size_;
  unsigned whole_;
};

}  // namespace

unsigned element_size(const cs_arm64_op& operand) {
  const auto* const found = std::ranges::find(arrangements, operand.vas, &Arrangement::id);
  return found != arrangements.end() ? found->element : 0;
}

bool translate_vector(const Decoded& decoded) { return VectorInstruction(decoded).translate(); }

}  // namespace linkclash::binary::code::aarch64
