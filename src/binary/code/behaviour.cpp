#include "linkclash/binary/behaviour.hpp"

#include "../damage.hpp"
#include "linkclash/base/text.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Machine;
using code::Value;

constexpr std::size_t instructions_for_one_function = 6000;

Origin mixed(std::uint64_t kind, std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  constexpr Origin above_arguments = 0x100;
  return static_cast<Origin>((((value * golden_ratio) + kind) * golden_ratio) >> 32) | above_arguments;
}

Place place_of(const Value& value) {
  if (value.kind == Value::Kind::stack) return {mixed(3, 0), static_cast<std::int64_t>(value.number)};
  return {value.base(), value.base() != 0 ? static_cast<std::int64_t>(value.number) : 0};
}

/// Which argument of the C or C++ runtime's function is a block's size.
std::optional<std::size_t> size_argument(std::string_view function) {
  if (function == "malloc" || function == "_Znwm") return 0;
  return function == "_ZdlPvm" ? std::optional<std::size_t>(1) : std::nullopt;
}

/// These read no object: their argument registers hold leftovers, or a block that they only allocate or free.
bool ignores_objects(std::string_view function) {
  constexpr auto functions = std::to_array<std::string_view>(
      {"malloc", "free", "_Znwm", "_ZdlPv", "_ZdlPvm", "abort", "__stack_chk_fail", "_Unwind_Resume"});
  return has(functions, function) || function.starts_with("__cxa_guard");
}

class Recorder final : public code::Observer {
 public:
  explicit Recorder(const Image& image) : image_(image) {}

  void on_instruction(const code::Instruction& instruction, const Machine& machine) override {
    found.uses_own_state = found.uses_own_state || names_own_state(instruction, machine);
    if (instruction.touched.kind != code::Operand::Kind::in_memory) return;
    const Value place = machine.place_of(instruction.touched);
    touch(place, instruction.is_indexed ? 0 : instruction.touched.size);
    if (!instruction.writes) return;
    if (place.kind == Value::Kind::stack) {
      if (!place.is_indexed) found.filled_locals.push_back(place_of(place));
      return;
    }
    for (const code::Step& step : instruction.steps) {
      if (step.action == code::Action::move && step.left.kind == code::Operand::Kind::in_register) {
        hand_over(machine.read(step.left));
      }
    }
  }

  void on_call(const Value& callee, const Machine& machine) override {
    for (std::size_t index = 0; index < argument_count; ++index) {
      const Value& argument = machine.argument(index);
      // A closure or an iterator carries a pointer where the callee's walk cannot see it.
      if (argument.kind == Value::Kind::stack) hand_over(machine.local(argument.number, 8));
    }
    if (callee.slot == nullptr) return;
    Call& call = found.calls.emplace_back(Call{callee.slot->symbol});
    for (std::size_t index = 0; index < argument_count; ++index)
      call.arguments.at(index) = place_of(machine.argument(index));
    if (const auto index = size_argument(call.callee);
        index && machine.argument(*index).kind == Value::Kind::constant) {
      found.block_sizes.insert(machine.argument(*index).number);
    }
    if (const Slot* type = machine.argument(1).slot; type != nullptr && call.callee == "__cxa_throw") {
      found.thrown.insert(type->symbol);
    }
  }

  void on_not_entered(const Value& callee, const Machine& machine) override {
    const std::string_view name = callee.slot != nullptr ? callee.slot->symbol : "";
    for (std::size_t index = 0; index < argument_count && !ignores_objects(name); ++index) {
      touch(machine.argument(index), 0, name);
    }
  }

  void on_return(const Machine& machine) override {
    const Value& result = machine.result();
    if (result.number == 0) return;
    hand_over(result);
    found.returns_member = found.returns_member || (result.base() != 0 && !result.is_indexed);
  }

  Behaviour found;

 private:
  static constexpr std::size_t argument_count = std::tuple_size_v<decltype(Call::arguments)>;

  void hand_over(const Value& value) { touch(value, 0); }

  void touch(const Value& place, std::uint32_t size, std::string_view receiver = {}) {
    if (place.base() != 0) found.touches.insert({place_of(place), place.is_indexed ? 0 : size, receiver});
  }

  /// An address after the code that the file has no bytes for is in .bss.
  [[nodiscard]] bool names_own_state(const code::Instruction& instruction, const Machine& machine) const {
    const auto is_zero_filled = [&](const Value& place) {
      return place.kind == Value::Kind::constant && place.number > instruction.address &&
             image_.memory().at(place.number).empty();
    };
    if (instruction.touched.kind == code::Operand::Kind::in_memory) {
      const Value place = machine.place_of(instruction.touched);
      return is_zero_filled(place) || (instruction.writes && place.kind == Value::Kind::constant);
    }
    return std::ranges::any_of(instruction.steps, [&](const code::Step& step) {
      if (step.action != code::Action::add || step.right.kind != code::Operand::Kind::constant) return false;
      Value sum = machine.read(step.left);
      sum.number += step.right.number;
      return is_zero_filled(sum);
    });
  }

  const Image& image_;
};

}  // namespace

Origin origin_of_variable(std::string_view symbol) { return mixed(0, stable_hash(symbol)); }
Origin origin_of_result(std::string_view function) { return mixed(1, stable_hash(function)); }
Origin origin_of_field(Origin object, std::uint64_t offset) { return mixed(2, (offset << 32) | object); }

struct BehaviourReader::State {
  const Object& object;
  std::optional<code::Walker> walker;
};

BehaviourReader::BehaviourReader(const Object& object) : state_(std::make_unique<State>(object)) {}
BehaviourReader::~BehaviourReader() = default;

Behaviour BehaviourReader::read(std::uint64_t function, int depth) {
  if (!code::Walker::can_walk(state_->object)) return {};
  return empty_if_damaged([&] {
    const code::Walker::Limits limits{depth, instructions_for_one_function, true, true};
    code::Walker& walker = state_->walker ? *state_->walker : state_->walker.emplace(state_->object, limits);
    walker.renew(limits);
    Recorder recorder(state_->object.image());
    recorder.found.is_complete = walker.walk({function}, recorder);
    return std::move(recorder.found);
  });
}

}  // namespace linkclash::binary
