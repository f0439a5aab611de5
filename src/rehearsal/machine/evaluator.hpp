// Follows the one path through machine code whose branches it can decide. Anything else throws Stop.
#pragma once

#include "memory.hpp"

namespace linkclash::rehearsal {

class World;

class Evaluator {
 public:
  Evaluator(World& world, Linker& linker, Budget& budget);

  /// Forgets the registers and the calls in progress.
  void reset();
  /// Evaluates a function to its return. Models use it too, for callbacks.
  Value call(const Value& function, std::span<const Value> arguments);

  [[nodiscard]] const Value& argument(std::size_t index) const;
  /// Where each call in progress was made, outermost first, and then the current instruction.
  [[nodiscard]] std::vector<std::uint64_t> trail() const;
  /// The innermost place of the trail that is in a file.
  [[nodiscard]] std::uint64_t last_instruction() const;
  /// Stands in for a function that has no model, which may write to anything that its arguments lead to.
  void forget_what_arguments_reach();

 private:
  using Operand = binary::code::Operand;

  struct Frame {
    std::uint64_t site = 0;
    std::uint64_t return_address = 0;
    std::uint64_t stack_pointer = 0;  ///< Once it has returned.
    std::size_t first_saved = 0;      ///< In `saved_`: the registers that it must preserve.
  };

  Value& stack_pointer() { return registers_.at(convention_.stack_pointer); }
  Value address_of(const Operand& memory);
  Value read(const Operand& operand);
  void write(const Operand& target, const Value& value);
  void repeat(const binary::code::Step& step);
  void run(const binary::code::Step& step);

  void enter(std::uint64_t return_address);
  void leave();
  void jump(const Value& destination);
  void run_external(const External& external);
  void run_instruction();

  World& world_;
  Linker& linker_;
  Budget& budget_;
  const binary::code::Convention& convention_;
  std::array<Value, binary::code::register_limit> registers_;
  /// The general registers that were written since the last return, as bits. Only these can hold arguments.
  std::uint32_t fresh_ = 0;
  std::uint64_t address_ = 0;
  std::vector<Frame> frames_;
  std::vector<Value> saved_;
};

/// The value's bits. Garbage is a fault, and any other unknown gives up. `use` words that, as "branches on".
std::uint64_t require_known(const Value& value, std::string_view use);

}  // namespace linkclash::rehearsal
