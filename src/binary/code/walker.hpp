// Follows values through functions and the functions that they call, without running anything.
//
// Each function is decoded along its branches. What is known at each label is narrowed until it holds for every path
// there, and only then is the observer told what the function does. Indirect jumps and exception paths are not
// followed.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "linkclash/binary/object.hpp"
#include "machine.hpp"

namespace linkclash::binary::code {

class Observer {
 public:
  virtual ~Observer() = default;

  /// A call or tail call. `callee` is a symbol when it goes through the PLT or GOT.
  virtual void on_call(const Value& /*callee*/, const Machine& /*machine*/) {}
  /// The call just reported is not followed.
  virtual void on_not_entered(const Value& /*callee*/, const Machine& /*machine*/) {}
  virtual void on_instruction(const Instruction& /*instruction*/, const Machine& /*machine*/) {}
  virtual void on_address_taken(const Slot& /*slot*/) {}
  virtual void on_float_mode_written(const Value& /*mode*/) {}
  virtual void on_return(const Machine& /*machine*/) {}
  virtual bool wants_to_enter(std::uint64_t /*function*/, int /*depth_left*/) { return true; }
};

class Walker {
 public:
  struct Limits {
    int depth = 0;                       ///< Of calls.
    std::size_t instructions = 0;        ///< For all the walks of this walker together.
    bool tells_arguments_apart = false;  ///< Walks a function again when it is called with other arguments.
    bool names_objects = false;          ///< See Machine::name_objects.
  };

  /// Whether the object is linked, and for an architecture that can be decoded.
  static bool can_walk(const Object& object);
  /// Also true of PE files for x86-64. Only their calls are found: the other analyses assume the Itanium ABI.
  static bool can_find_calls(const Object& object);

  Walker(const Object& object, const Limits& limits);

  /// Starts a new allowance, and keeps what it knows of the file.
  void renew(const Limits& limits);
  /// Goes breadth first, so that the limit cuts off the deepest calls. Throws Error on a damaged table.
  /// Returns whether it finished within the limit.
  bool walk(const std::vector<std::uint64_t>& functions, Observer& observer);
  [[nodiscard]] const Convention& convention() const { return *convention_; }

 private:
  struct Visit {
    std::uint64_t function = 0;
    int depth_left = 0;
    Machine machine;
  };

  struct Body {
    std::unordered_map<std::uint64_t, Instruction> instructions;
    std::set<std::uint64_t> labels;
  };

  /// Returns whether the function is, or has been, walked.
  bool enqueue(std::uint64_t function, int depth_left, const Machine& machine);
  void walk_function(const Visit& visit, Observer& observer);
  Body decode_function(std::uint64_t start);
  /// Runs from a label to the next ones, passing each with the state there to `reach`, and each instruction to `see`.
  template <typename See, typename Reach>
  void run_block(const Body& body, std::uint64_t label, Machine machine, const See& see, const Reach& reach);
  void report_call(const Instruction& instruction, const Machine& machine, int depth_left, Observer& observer);
  /// A symbol when the call goes through the PLT or GOT.
  Value callee_of(const Instruction& instruction, const Machine& machine);
  /// The slot through which the linker's stub at `address` jumps, or null if that is no stub.
  [[nodiscard]] const Slot* stub_target(std::uint64_t address) const;

  const Image& image_;
  Arch arch_;
  Limits limits_;
  std::size_t steps_left_;
  Decoder decoder_;
  const Convention* convention_;
  std::deque<Visit> queue_;
  std::set<std::array<std::uint64_t, 4>> queued_;
};

}  // namespace linkclash::binary::code
