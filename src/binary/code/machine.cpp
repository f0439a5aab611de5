#include "machine.hpp"

namespace linkclash::binary::code {
namespace {

using Kind = Value::Kind;

/// Only the latest are kept: a value that matters is reloaded soon after it is spilled.
constexpr std::size_t max_locals = 48;

Value object_from(Origin origin) { return {.kind = Kind::object, .origin = origin}; }

Value add(Value left, Value right) {
  if (left.kind == Kind::constant || left.kind == Kind::bits) std::swap(left, right);
  if (left.kind == Kind::object && right.kind == Kind::bits) {
    left.is_indexed = true;
    return left;
  }
  if (right.kind != Kind::constant || left.kind == Kind::bits) return {};
  left.number += right.number;
  return left;
}

Value bitwise(Action action, Value left, Value right) {
  if (left.kind == Kind::constant) std::swap(left, right);
  if (right.kind != Kind::constant) {
    return {.number = action == Action::bit_or ? left.known_ones() | right.known_ones() : 0};
  }
  if (left.kind == Kind::symbol || left.kind == Kind::object) return {};
  // Aligning the stack pointer moves it to an unknown distance from everything before.
  constexpr std::uint64_t far_below = std::uint64_t{1} << 32;
  if (left.kind == Kind::stack) return {.kind = Kind::stack, .number = left.number - far_below};
  left.number = action == Action::bit_or ? left.number | right.number : left.number & right.number;
  left.from_float_mode &= static_cast<std::uint32_t>(action == Action::bit_or ? ~right.number : right.number);
  return left;
}

Value narrowed(Value value, std::uint8_t size) {
  if (size == 8) return value;
  if (size != 4 || value.kind == Kind::stack || value.kind == Kind::symbol) return {};
  if (value.kind == Kind::object) return value.number == 0 ? value : Value();  // Handles may be numbers.
  value.number &= UINT32_MAX;
  return value;
}

/// Returns whether `known` changed.
bool join_values(Value& known, const Value& other) {
  if (known == other) return false;
  Value common{.from_float_mode = known.from_float_mode & other.from_float_mode,
               .number = known.known_ones() & other.known_ones()};
  const bool has_base = known.kind == Kind::symbol || known.kind == Kind::object;
  if (has_base && known.kind == other.kind && known.slot == other.slot && known.origin == other.origin) {
    common = known;
    common.is_indexed = true;
  }
  const bool changed = known != common;
  known = common;
  return changed;
}

}  // namespace

Machine::Machine(const Image& image, const Convention& convention) : image_(&image), convention_(&convention) {
  registers_.at(convention.stack_pointer).kind = Kind::stack;
}

void Machine::name_objects() {
  names_objects_ = true;
  for (std::size_t index = 0; index < convention_->arguments.size(); ++index) {
    registers_.at(convention_->arguments.at(index)) = object_from(origin_of_argument(index));
  }
}

Value Machine::place_of(const Operand& memory) const {
  const Value offset{.kind = Kind::constant, .number = memory.number};
  return memory.base == no_register ? offset : add(registers_.at(memory.base), offset);
}

Value Machine::local(std::uint64_t offset, std::uint8_t size) const {
  for (const Local& each : locals_) {
    if (each.offset == offset && each.size >= size) return narrowed(each.value, size);
  }
  return {};
}

Value Machine::read(const Operand& operand) const {
  switch (operand.kind) {
    case Operand::Kind::constant:
      return {.kind = Kind::constant, .number = operand.number};
    case Operand::Kind::in_register:
      return narrowed(registers_.at(operand.base), operand.size);
    case Operand::Kind::in_memory: {
      const Value place = place_of(operand);
      if (place.kind == Kind::stack) return local(place.number, operand.size);
      if (names_objects_ && place.base() != 0 && !place.is_indexed && operand.size >= 4) {
        return object_from(origin_of_field(place.base(), place.number));
      }
      const Slot* slot = place.kind == Kind::constant && operand.size == 8 ? image_->slot_at(place.number) : nullptr;
      return slot != nullptr ? Value{.kind = Kind::symbol, .slot = slot} : Value();
    }
    case Operand::Kind::unknown:
      break;
  }
  return {};
}

void Machine::forget_locals(std::uint64_t offset, std::uint64_t size) {
  std::erase_if(locals_,
                [&](const Local& each) { return each.offset - offset < size || offset - each.offset < each.size; });
}

void Machine::write(const Operand& target, Value value) {
  value = narrowed(value, target.size);
  if (target.kind == Operand::Kind::in_register) registers_.at(target.base) = value;
  if (target.kind != Operand::Kind::in_memory) return;
  const Value place = place_of(target);
  if (place.kind != Kind::stack) return;
  forget_locals(place.number, target.size);
  if (value == Value()) return;
  if (locals_.size() == max_locals) locals_.erase(locals_.begin());
  locals_.push_back({place.number, target.size, value});
}

void Machine::run(const Step& step) {
  switch (step.action) {
    case Action::move:
      return write(step.target, read(step.left));
    case Action::add:
      return write(step.target, add(read(step.left), read(step.right)));
    case Action::bit_or:
    case Action::bit_and:
      return write(step.target, bitwise(step.action, read(step.left), read(step.right)));
    case Action::read_float_mode:
      return write(step.target, {.from_float_mode = UINT32_MAX});
    case Action::write_float_mode:
      return;
    default:
      return write(step.target, {});
  }
}

void Machine::return_from_call(Origin result) {
  for (const Register which : convention_->arguments) {
    if (registers_.at(which).kind == Kind::stack) forget_locals(registers_.at(which).number, 1);
  }
  for (Register which = 0; which < register_count; ++which) {
    if (((convention_->scratch >> which) & 1) != 0) registers_.at(which) = {};
  }
  if (names_objects_ && result != 0) registers_.at(convention_->result) = object_from(result);
}

Machine Machine::callee() const {
  Machine start(*image_, *convention_);
  start.names_objects_ = names_objects_;
  for (const Register which : convention_->arguments) {
    if (registers_.at(which).kind != Kind::stack) start.registers_.at(which) = registers_.at(which);
  }
  return start;
}

bool Machine::join(const Machine& other) {
  bool changed = false;
  for (Register which = 0; which < register_count; ++which) {
    changed |= join_values(registers_.at(which), other.registers_.at(which));
  }
  for (Local& each : locals_) changed |= join_values(each.value, other.local(each.offset, each.size));
  std::erase_if(locals_, [](const Local& each) { return each.value == Value(); });
  return changed;
}

}  // namespace linkclash::binary::code
