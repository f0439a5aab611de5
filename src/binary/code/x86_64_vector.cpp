// The SSE and AVX instructions that compilers emit for ordinary code, one element at a time.
#include <optional>

#include "architectures.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary::code::x86_64 {
namespace {

using Names = std::initializer_list<std::string_view>;
bool is_one_of(std::string_view name, Names names) { return has(names, name); }

/// The size that a mnemonic's letter stands for, or 0.
unsigned size_named(char letter) {
  const std::size_t position = std::string_view("bwdq").find(letter);
  return position == std::string_view::npos ? 0 : 1U << position;
}

std::optional<Action> float_action(std::string_view stem) {
  if (stem == "add") return Action::float_add;
  if (stem == "sub") return Action::float_subtract;
  if (stem == "mul") return Action::float_multiply;
  return stem == "div" ? std::optional(Action::float_divide) : std::nullopt;
}

/// SSE's `target op= right` is AVX's `target = left op right`.
class VectorInstruction {
 public:
  VectorInstruction(std::string_view name, std::span<const Operand> operands, Lowering& out)
      : is_avx_(name.starts_with('v')), name_(name.substr(is_avx_ ? 1 : 0)), target_(operands[0]), out_(out) {
    if (operands.size() > 2 && operands.back().kind == Operand::Kind::constant) {
      selector_ = static_cast<unsigned>(operands.back().number);
      operands = operands.first(operands.size() - 1);
    }
    right_ = operands.back();
    left_ = operands[operands.size() - 2];
  }

  bool translate() { return moves() || inserts() || shuffles() || integers() || floats(); }

 private:
  /// `element` gives the value of each.
  template <typename Element>
  bool each(unsigned size, const Element& element) {
    for (unsigned index = 0; index < target_.size / size; ++index) {
      out_.move(lane(spare_vector, index, size), element(index));
    }
    return finish(spare_vector);
  }
  bool finish(const Operand& result) {
    out_.move_vector(target_, result, target_.size);
    return !is_avx_ || !is_vector(target_) || out_.clear_vector(target_, target_.size, 32);
  }
  bool pairwise(Action action, unsigned size) {
    return each(size, [&](unsigned at) { return out_.value(action, lane(left_, at, size), lane(right_, at, size)); });
  }
  bool replace(unsigned position, unsigned size, const Operand& value) {
    const unsigned chosen = position % (16 / size);
    return each(size, [&](unsigned at) { return at == chosen ? value : lane(left_, at, size); });
  }
  Operand mask(Action comparison, const Operand& left, const Operand& right) {
    return out_.value(Action::subtract, constant(0), out_.value(comparison, left, right));
  }
  [[nodiscard]] bool is_with_itself() const { return is_vector(right_) && left_.base == right_.base; }

  bool moves() {
    if (is_one_of(name_, {"movaps", "movups", "movapd", "movupd", "movdqa", "movdqu", "movntdq", "movntps", "lddqu"})) {
      return finish(right_);
    }
    if (is_one_of(name_, {"movd", "movq", "movss", "movsd"})) {
      const unsigned size = name_ == "movd" || name_ == "movss" ? 4 : 8;
      const Operand value = lane(right_, 0, size);
      if (!is_vector(target_)) return out_.move(target_, value);
      if (name_.starts_with("movs") && is_vector(right_)) return replace(0, size, value);
      return each(8, [&](unsigned at) { return at == 0 ? value : constant(0); });
    }
    if (is_one_of(name_, {"movlps", "movlpd", "movhps", "movhpd", "movlhps", "movhlps"})) {
      const unsigned half = name_[3] == 'h' ? 1 : 0;
      if (!is_vector(target_)) return out_.move(resized(target_, 8), lane(right_, half, 8));
      return is_vector(right_) ? replace(1 - half, 8, lane(right_, half, 8)) : replace(half, 8, lane(right_, 0, 8));
    }
    if (name_ == "movddup") return each(8, [&](unsigned at) { return lane(right_, at & ~1U, 8); });
    if (name_.starts_with("pbroadcast") || name_.starts_with("broadcasts")) {
      const unsigned size = name_[0] == 'p' ? size_named(name_.back()) : (name_.back() == 's' ? 4 : 8);
      return size != 0 && each(size, [&](unsigned) { return lane(right_, 0, size); });
    }
    if (name_.size() == 8 && (name_.starts_with("pmovsx") || name_.starts_with("pmovzx"))) {
      return each(size_named(name_[7]), [&](unsigned at) {
        const Operand narrow = lane(right_, at, size_named(name_[6]));
        return name_[4] == 's' ? as_signed(narrow) : narrow;
      });
    }
    return false;
  }

  bool inserts() {
    if (name_ == "inserti128" || name_ == "insertf128") {
      return each(8,
                  [&](unsigned at) { return at / 2 == selector_ % 2 ? lane(right_, at % 2, 8) : lane(left_, at, 8); });
    }
    if (name_ == "extracti128" || name_ == "extractf128") {
      return each(8, [&](unsigned at) { return lane(right_, (selector_ % 2 * 2) + at, 8); });
    }
    const unsigned size = size_named(name_.back());
    if (size == 0) return false;
    if (name_.starts_with("pinsr")) return replace(selector_, size, resized(right_, size));
    return name_.starts_with("pextr") && out_.move(target_, lane(right_, selector_ % (16 / size), size));
  }

  bool interleave(unsigned size, bool takes_high) {
    const unsigned count = 16 / size;
    return each(size, [&](unsigned at) {
      const unsigned first = (at / count * count) + (takes_high ? count / 2 : 0);
      return lane(at % 2 == 0 ? left_ : right_, first + (at % count / 2), size);
    });
  }

  bool shuffles() {
    const auto chosen = [this](unsigned at) { return (at & ~3U) + ((selector_ >> (at % 4 * 2)) & 3); };
    if (name_.starts_with("punpck")) return interleave(size_named(name_[7]), name_[6] == 'h');
    if (name_.starts_with("unpck")) return interleave(name_.back() == 's' ? 4 : 8, name_[5] == 'h');
    if (name_ == "pshufd") return each(4, [&](unsigned at) { return lane(right_, chosen(at), 4); });
    if (name_ == "pshuflw" || name_ == "pshufhw") {
      const unsigned half = name_[5] == 'h' ? 1 : 0;
      return each(2, [&](unsigned at) { return lane(right_, at / 4 % 2 == half ? chosen(at) : at, 2); });
    }
    if (name_ == "shufps")
      return each(4, [&](unsigned at) { return lane(at % 4 < 2 ? left_ : right_, chosen(at), 4); });
    if (name_ == "shufpd") {
      return each(
          8, [&](unsigned at) { return lane(at % 2 == 0 ? left_ : right_, (at & ~1U) + ((selector_ >> at) & 1), 8); });
    }
    return false;
  }

  bool shifts(unsigned size) {
    // AVX has the count where the selector would be.
    const bool is_immediate = right_.kind == Operand::Kind::constant;
    const bool has_selector = selector_ != no_selector;
    const Operand source = has_selector ? right_ : left_;
    const Operand count = has_selector ? constant(selector_) : lane(right_, 0, 8);
    const bool goes_left = name_[2] == 'l';
    if (name_.size() == 6) {
      if (!name_.ends_with("dq") || (!is_immediate && !has_selector)) return false;
      return each(1, [&](unsigned at) {
        const std::uint64_t from = goes_left ? (at % 16) - count.number : (at % 16) + count.number;
        return from < 16 ? lane(source, (at & ~15U) + from, 1) : constant(0);
      });
    }
    return each(size, [&](unsigned at) {
      const Operand element = lane(source, at, size);
      return out_.value(goes_left ? Action::shift_left : Action::shift_right,
                        name_[3] == 'a' ? as_signed(element) : element, count);
    });
  }

  bool integers() {
    if (is_one_of(name_, {"pxor", "xorps", "xorpd"})) {
      return is_with_itself() ? each(8, [](unsigned) { return constant(0); }) : pairwise(Action::bit_xor, 8);
    }
    if (is_one_of(name_, {"por", "orps", "orpd"})) return pairwise(Action::bit_or, 8);
    if (is_one_of(name_, {"pand", "andps", "andpd"})) return pairwise(Action::bit_and, 8);
    if (is_one_of(name_, {"pandn", "andnps", "andnpd"})) {
      return each(8, [&](unsigned at) {
        const Operand inverse = out_.value(Action::bit_xor, lane(left_, at, 8), Operand::of_constant(-1));
        return out_.value(Action::bit_and, inverse, lane(right_, at, 8));
      });
    }
    if (name_ == "pmuludq") {
      return each(8, [&](unsigned at) {
        return out_.value(Action::multiply, lane(left_, at * 2, 4), lane(right_, at * 2, 4));
      });
    }
    if (name_ == "pmovmskb" || name_ == "movmskps" || name_ == "movmskpd") return gather_signs();
    const unsigned size = size_named(name_.back());
    const std::string_view stem = name_.substr(0, name_.size() - 1);
    if (size == 0) return false;
    if (stem == "padd") return pairwise(Action::add, size);
    if (stem == "psub") return pairwise(Action::subtract, size);
    if (stem == "pmull") return pairwise(Action::multiply, size);
    if (stem == "pcmpeq") {
      if (is_with_itself()) return each(8, [](unsigned) { return Operand::of_constant(-1); });
      return each(size,
                  [&](unsigned at) { return mask(Action::equal, lane(left_, at, size), lane(right_, at, size)); });
    }
    if (stem == "pcmpgt") {
      return each(size, [&](unsigned at) {
        return mask(Action::less, as_signed(lane(right_, at, size)), as_signed(lane(left_, at, size)));
      });
    }
    return is_one_of(stem, {"psll", "psrl", "psra", "pslld", "psrld"}) && shifts(size);
  }

  bool gather_signs() {
    const unsigned size = name_.back() == 'b' ? 1 : (name_.back() == 's' ? 4 : 8);
    out_.move(target_, constant(0));
    for (unsigned at = 0; at < right_.size / size; ++at) {
      const Operand bit = out_.value(Action::shift_right, lane(right_, at, size), constant((size * 8) - 1));
      out_.put(Action::bit_or, target_, target_, out_.value(Action::shift_left, bit, constant(at)));
    }
    return true;
  }

  bool floats() {
    const unsigned size = name_.back() == 's' ? 4 : 8;
    const auto scalar = [&](Action action, const Operand& left, const Operand& right = {}) {
      return replace(0, size, out_.value(action, left, right, size));
    };
    if (is_one_of(name_, {"ucomiss", "ucomisd", "comiss", "comisd"})) {
      return out_.put(Action::float_compare, flags, lane(left_, 0, size), lane(right_, 0, size));
    }
    if (name_ == "cvtsi2ss" || name_ == "cvtsi2sd") return scalar(Action::float_from_integer, as_signed(right_));
    if (name_ == "cvtss2sd" || name_ == "cvtsd2ss") return scalar(Action::float_resize, lane(right_, 0, 12 - size));
    if (name_ == "cvttss2si" || name_ == "cvttsd2si") {
      return out_.put(Action::float_to_integer, as_signed(target_), lane(right_, 0, name_[5] == 's' ? 4 : 8));
    }
    const std::optional<Action> action = name_.size() == 5 ? float_action(name_.substr(0, 3)) : std::nullopt;
    if (!action) return false;
    if (name_[3] == 's') return scalar(*action, lane(left_, 0, size), lane(right_, 0, size));
    return each(size,
                [&](unsigned at) { return out_.value(*action, lane(left_, at, size), lane(right_, at, size), size); });
  }

  static constexpr unsigned no_selector = 0x100;

  bool is_avx_;
  std::string_view name_;
  Operand target_;
  Operand left_;
  Operand right_;
  unsigned selector_ = no_selector;
  Lowering& out_;
};

}  // namespace

bool translate_vector(std::string_view name, std::span<const Operand> operands, Lowering& out) {
  // Only the upper halves go, which compilers never read afterwards.
  if (name == "vzeroupper") return true;
  // AVX-512's masks and MMX's registers are unknown operands.
  const auto is_beyond = [](const Operand& each) { return each.kind == Operand::Kind::unknown || each.size > 32; };
  if (operands.size() < 2 || std::ranges::none_of(operands, is_vector) || std::ranges::any_of(operands, is_beyond)) {
    return false;
  }
  return VectorInstruction(name, operands, out).translate();
}

}  // namespace linkclash::binary::code::x86_64
