#include "evaluator.hpp"

#include <ranges>

#include "../models/models.hpp"
#include "arithmetic.hpp"
#include "linkclash/base/demangle.hpp"
#include "world.hpp"

namespace linkclash::rehearsal {
namespace {

using namespace binary::code;

constexpr std::size_t deepest_call = 256;

bool has_bit(std::uint32_t bits, Register which) { return ((bits >> which) & 1) != 0; }

}  // namespace

std::uint64_t require_known(const Value& value, std::string_view use) {
  if (value.is_garbage()) fault(use, " a value that was never set");
  if (!value.is_known()) give_up(use, " an unknown value");
  return value.bits;
}

Evaluator::Evaluator(World& world, Linker& linker, Budget& budget)
    : world_(world), linker_(linker), budget_(budget), convention_(linker.binaries().convention()) {}

void Evaluator::reset() {
  registers_.fill(Value::anything());
  registers_.at(no_register) = {};
  registers_.at(thread_register) = {linker_.thread_pointer()};
  stack_pointer() = {addresses::stack_start};
  frames_.clear();
  saved_.clear();
  address_ = addresses::caller;
}

const Value& Evaluator::argument(std::size_t index) const { return registers_.at(convention_.arguments.at(index)); }

std::vector<std::uint64_t> Evaluator::trail() const {
  std::vector<std::uint64_t> places;
  for (const Frame& frame : frames_) places.push_back(frame.site);
  places.push_back(address_);
  return places;
}

std::uint64_t Evaluator::last_instruction() const {
  return linker_.binary_at(address_) != nullptr || frames_.empty() ? address_ : frames_.back().site;
}

void Evaluator::forget_what_arguments_reach() {
  std::vector<std::uint64_t> frame_ends;
  for (const Frame& frame : std::views::reverse(frames_)) frame_ends.push_back(frame.stack_pointer);
  for (const Register which : convention_.arguments) {
    if (!has_bit(fresh_, which)) break;
    world_.memory().forget_reachable(registers_.at(which), frame_ends);
  }
}

Value Evaluator::address_of(const Operand& memory) {
  Value address = add(registers_.at(memory.base), {memory.number});
  if (memory.index == no_register) return address;
  const Value& index = registers_.at(memory.index);
  return add(address, memory.scale == 1 ? index : index.with([&](std::uint64_t word) {
    return word << std::countr_zero(memory.scale);
  }));
}

Value Evaluator::read(const Operand& operand) {
  Value value = Value::anything();
  if (operand.kind == Operand::Kind::constant) return {operand.number};
  if (operand.kind == Operand::Kind::unknown || operand.size > 8 || operand.size == 0) return value;
  if (operand.kind == Operand::Kind::in_register) {
    value = registers_.at(operand.base);
    if (operand.number != 0) value = value.with([&](std::uint64_t word) { return word >> (operand.number * 8); });
  } else if (const Value address = address_of(operand); address.is_known() || address.is_garbage()) {
    require_known(address, "reads through");
    value = world_.memory().load(address, operand.size);
  }
  return operand.is_signed ? value.sign_extended(operand.size) : value.cut(operand.size);
}

void Evaluator::write(const Operand& target, const Value& value) {
  if (target.kind == Operand::Kind::in_memory) {
    const Value address = address_of(target);
    require_known(address, "writes through");
    if (target.size > 8 || target.size == 0) return world_.memory().fill(address, target.size, Value::anything());
    return world_.memory().store(address, target.size, value);
  }
  if (target.kind != Operand::Kind::in_register) return;
  if (target.base < register_count) fresh_ |= 1U << target.base;
  Value& held = registers_.at(target.base);
  if (!target.merges || target.size >= 8) {
    held = value.cut(target.size);
    return;
  }
  const std::uint64_t shift = target.number * 8;
  const std::uint64_t kept = ~(mask_of(target.size) << shift);
  const Value part = value.cut(target.size).with([shift](std::uint64_t word) { return word << shift; });
  held = {(held.bits & kept) | part.bits, (held.unknown & kept) | part.unknown,
          (held.unwritten & kept) | part.unwritten, no_origin, part.is_quantity};
}

void Evaluator::repeat(const Step& step) {
  const std::uint64_t count = require_known(read(step.right), "counts with");
  budget_.spend(count / 4);
  Operand target = step.target;
  Operand source = step.left;
  for (std::uint64_t done = 0; done < count; ++done) {
    write(target, read(source));
    target.number += target.size;
    if (step.action == Action::copy) source.number += source.size;
  }
}

void Evaluator::run(const Step& step) {
  if (step.action == Action::fill || step.action == Action::copy) return repeat(step);
  const Value left = read(step.left);
  if (step.action == Action::move) return write(step.target, left);
  if (step.action == Action::divisor) {
    if (left.is_known() && left.bits == 0) fault("divides by zero");
    return;
  }
  const Value right = read(step.right);
  if (step.action == Action::choose) return write(step.target, choose(registers_.at(decision_register), left, right));
  if (step.target.size > 8 || step.target.size == 0) return write(step.target, Value::anything());
  Value& flags = registers_.at(flags_register);
  const Value result = compute(step, left, right, flags);
  write(step.target, result);
  if (step.sets != Sets::nothing) flags = flags_after(step, left, right, result, flags);
}

void Evaluator::enter(std::uint64_t return_address) {
  if (frames_.size() == deepest_call) give_up("nests its calls too deeply");
  frames_.push_back({address_, return_address, require_known(stack_pointer(), "calls with a stack at"), saved_.size()});
  for (Register which = 0; which < register_count; ++which) {
    if (!has_bit(convention_.scratch, which)) saved_.push_back(registers_.at(which));
  }
  if (convention_.link != no_register) {
    registers_.at(convention_.link) = {return_address};
  } else {
    stack_pointer().bits -= 8;
    world_.memory().store(stack_pointer(), 8, {return_address});
  }
}

void Evaluator::leave() {
  const Frame frame = frames_.back();
  const Value target = read(convention_.link != no_register ? Operand::of_register(convention_.link)
                                                            : Operand::of_memory(convention_.stack_pointer, 0, 8));
  if (target.is_garbage() || ((target.bits ^ frame.return_address) & ~target.unknown) != 0) {
    fault("returns to an address that was overwritten");
  }
  // A saved register may have been forgotten while it lay on the stack. The ABI promises that it is unchanged.
  std::size_t next = frame.first_saved;
  for (Register which = 0; which < register_count; ++which) {
    if (has_bit(convention_.scratch, which)) continue;
    if (!registers_.at(which).is_known() && !registers_.at(which).is_garbage()) registers_.at(which) = saved_[next];
    ++next;
  }
  saved_.resize(frame.first_saved);
  frames_.pop_back();
  stack_pointer() = {frame.stack_pointer};
  world_.memory().discard_stack(frame.stack_pointer);
  address_ = frame.return_address;
  fresh_ = 0;
}

void Evaluator::jump(const Value& destination) {
  const std::uint64_t address = require_known(destination, "calls");
  const Binary* binary = linker_.binary_at(address);
  const binary::Region* region = binary != nullptr ? binary->region_at(address) : nullptr;
  if ((region == nullptr || !region->executable) && linker_.binaries().external_at(address) == nullptr) {
    fault(address == 0 ? "calls a null pointer" : "calls an address that holds no code");
  }
  address_ = address;
}

void Evaluator::run_external(const External& external) {
  if (external.is_missing) fault("calls ", demangle(external.name), ", which nothing defines");
  if (external.name.view() == tls_descriptor_function) {
    // It takes and gives its value in the result register, and changes no other.
    write(Operand::of_register(convention_.result), read(Operand::of_memory(convention_.result, 8, 8)));
    return leave();
  }
  const Value result = call_model(world_, external.name);
  // Some models stand for functions that preserve more than the ABI asks.
  if (!preserves_registers(external.name)) {
    for (Register which = 0; which < register_count; ++which) {
      if (has_bit(convention_.scratch, which) && which != convention_.link) registers_.at(which) = Value::anything();
    }
    // The registers that return floating-point numbers.
    std::fill_n(&registers_.at(first_vector), 4 * 4, Value::anything());
  }
  registers_.at(convention_.result) = result;
  leave();
}

void Evaluator::run_instruction() {
  const Binary* binary = linker_.binary_at(address_);
  const Instruction* instruction = binary != nullptr ? linker_.binaries().instruction(*binary, address_) : nullptr;
  if (instruction == nullptr) {
    const External* external = linker_.binaries().external_at(address_);
    if (external == nullptr) give_up("runs out of code");
    return run_external(External(*external));
  }
  budget_.spend(instruction->steps.size() / 4);
  for (const Step& step : instruction->steps) run(step);
  switch (instruction->flow) {
    case Flow::next:
      address_ = instruction->next;
      return;
    case Flow::branch: {
      const bool is_taken = require_known(is_zero(registers_.at(decision_register)), "branches on") == 0;
      address_ = is_taken ? instruction->destination.number : instruction->next;
      return;
    }
    case Flow::call: {
      const Value destination = read(instruction->destination);
      enter(instruction->next);
      return jump(destination);
    }
    case Flow::jump:
      return jump(read(instruction->destination));
    case Flow::leave:
      return leave();
    case Flow::trap:
      if (instruction->next == instruction->address) give_up("has an instruction that cannot be decoded");
      fault("runs into a trap");
  }
}

Value Evaluator::call(const Value& function, std::span<const Value> arguments) {
  const std::uint64_t resume = address_;
  const Value stack = stack_pointer();
  const Value link = registers_.at(convention_.link);
  const std::size_t depth = frames_.size();
  stack_pointer().bits = stack.bits / 16 * 16;
  fresh_ = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    write(Operand::of_register(convention_.arguments.at(index)), arguments[index]);
  }
  enter(addresses::caller);
  jump(function);
  while (frames_.size() > depth) {
    budget_.spend(1);
    run_instruction();
  }
  address_ = resume;
  stack_pointer() = stack;
  registers_.at(convention_.link) = link;
  return registers_.at(convention_.result);
}

}  // namespace linkclash::rehearsal
