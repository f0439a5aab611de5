#include "walker.hpp"

#include <map>

#include "architectures.hpp"
#include "encodings.hpp"

namespace linkclash::binary::code {
namespace {

/// Bounds the memory that one function's labels take.
constexpr std::size_t max_function_instructions = 100'000;
constexpr std::size_t max_queued_functions = 50'000;
/// Real functions settle in two or three passes.
constexpr std::size_t passes_allowed = 12;

bool is_direct(const Instruction& instruction) { return instruction.destination.kind == Operand::Kind::constant; }
bool may_jump(const Instruction& instruction) {
  return instruction.flow == Flow::jump || instruction.flow == Flow::branch;
}
bool may_continue(const Instruction& instruction) {
  return instruction.flow == Flow::next || instruction.flow == Flow::call || instruction.flow == Flow::branch;
}

void report_step(const Step& step, const Machine& machine, Observer& observer) {
  if (step.action == Action::write_float_mode) observer.on_float_mode_written(machine.read(step.left));
  if (step.left.kind != Operand::Kind::in_memory) return;
  if (const Value value = machine.read(step.left); value.kind == Value::Kind::symbol)
    observer.on_address_taken(*value.slot);
}

}  // namespace

bool Walker::can_walk(const Object& object) {
  const Header& header = object.header();
  return header.format != Format::pe && Decoder::supports(header.arch) &&
         (header.kind == ObjectKind::shared || header.kind == ObjectKind::executable);
}

bool Walker::can_find_calls(const Object& object) {
  return object.header().format == Format::pe ? object.header().arch == Arch::x86_64 : can_walk(object);
}

Walker::Walker(const Object& object, const Limits& limits)
    : image_(object.image()),
      arch_(object.header().arch),
      limits_(limits),
      steps_left_(limits.instructions * passes_allowed),
      decoder_(object.header().arch),
      convention_(object.header().format == Format::pe ? &x86_64::windows_convention : &decoder_.convention()) {}

void Walker::renew(const Limits& limits) {
  limits_ = limits;
  steps_left_ = limits.instructions * passes_allowed;
}

bool Walker::walk(const std::vector<std::uint64_t>& functions, Observer& observer) {
  queued_.clear();
  queue_.clear();
  Machine start(image_, convention());
  if (limits_.names_objects) start.name_objects();
  for (const std::uint64_t function : functions) enqueue(function, limits_.depth, start);
  for (; !queue_.empty() && limits_.instructions > 0; queue_.pop_front()) walk_function(queue_.front(), observer);
  return limits_.instructions > 0 && steps_left_ > 0;
}

bool Walker::enqueue(std::uint64_t function, int depth_left, const Machine& machine) {
  if (image_.memory().code_at(function).empty() || queued_.size() >= max_queued_functions) return false;
  const auto mark = [&](std::size_t index) {
    return limits_.tells_arguments_apart ? machine.argument(index).number : 0;
  };
  const std::uint64_t objects = (std::uint64_t{machine.argument(0).origin} << 32) | machine.argument(1).origin;
  if (queued_.insert({function, mark(0), mark(1), objects}).second) queue_.push_back({function, depth_left, machine});
  return true;
}

Walker::Body Walker::decode_function(std::uint64_t start) {
  const FunctionRange range = image_.function_around(start).value_or(FunctionRange{0, UINT64_MAX});
  Body body{.labels = {start}};
  for (std::vector<std::uint64_t> pending = {start}; !pending.empty();) {
    std::uint64_t address = pending.back();
    pending.pop_back();
    while (address < range.end && !body.instructions.contains(address)) {
      if (limits_.instructions == 0 || body.instructions.size() == max_function_instructions) return body;
      --limits_.instructions;
      const Instruction& instruction = body.instructions[address] =
          decoder_.decode(image_.memory().code_at(address), address);
      const std::uint64_t target = instruction.destination.number;
      const bool stays_inside = is_direct(instruction) && target >= range.start && target < range.end;
      if (may_jump(instruction) && stays_inside && stub_target(target) == nullptr &&
          body.labels.insert(target).second) {
        pending.push_back(target);
      }
      if (!may_continue(instruction)) break;
      address = instruction.next;
    }
  }
  return body;
}

template <typename See, typename Reach>
void Walker::run_block(const Body& body, std::uint64_t label, Machine machine, const See& see, const Reach& reach) {
  for (auto found = body.instructions.find(label); found != body.instructions.end() && steps_left_ > 0; --steps_left_) {
    const Instruction& instruction = found->second;
    const bool jumps_inside =
        may_jump(instruction) && is_direct(instruction) && body.labels.contains(instruction.destination.number);
    if (jumps_inside) {
      reach(instruction.destination.number, machine);
    } else {
      see(instruction, machine);
    }
    Origin result = 0;
    if (instruction.flow == Flow::call && limits_.names_objects) {
      if (const Slot* slot = callee_of(instruction, machine).slot) result = origin_of_result(slot->symbol);
    }
    for (const Step& step : instruction.steps) machine.run(step);
    if (instruction.flow == Flow::call) machine.return_from_call(result);
    if (!may_continue(instruction)) return;
    if (body.labels.contains(instruction.next)) return reach(instruction.next, machine);
    found = body.instructions.find(instruction.next);
  }
}

void Walker::walk_function(const Visit& visit, Observer& observer) {
  const Body body = decode_function(visit.function);
  const auto ignore = [](const auto&, const Machine&) {};

  std::map<std::uint64_t, Machine> at_label = {{visit.function, visit.machine}};
  std::set<std::uint64_t> unsettled = {visit.function};
  const auto reach = [&](std::uint64_t label, const Machine& machine) {
    const auto [known, is_new] = at_label.try_emplace(label, machine);
    if (is_new || known->second.join(machine)) unsettled.insert(label);
  };
  while (!unsettled.empty()) {
    const std::uint64_t label = unsettled.extract(unsettled.begin()).value();
    run_block(body, label, at_label.at(label), ignore, reach);
  }

  const auto report = [&](const Instruction& instruction, const Machine& machine) {
    observer.on_instruction(instruction, machine);
    for (const Step& step : instruction.steps) report_step(step, machine, observer);
    if (instruction.flow == Flow::leave) observer.on_return(machine);
    if (instruction.flow == Flow::call || may_jump(instruction))
      report_call(instruction, machine, visit.depth_left, observer);
  };
  for (const auto& [label, machine] : at_label) run_block(body, label, machine, report, ignore);
}

void Walker::report_call(const Instruction& instruction, const Machine& machine, int depth_left, Observer& observer) {
  const Value callee = callee_of(instruction, machine);
  observer.on_call(callee, machine);
  const bool enters = depth_left > 0 && callee.address() != 0 &&
                      observer.wants_to_enter(callee.address(), depth_left - 1) &&
                      enqueue(callee.address(), depth_left - 1, machine.callee());
  if (!enters) observer.on_not_entered(callee, machine);
}

Value Walker::callee_of(const Instruction& instruction, const Machine& machine) {
  const Value callee = machine.read(instruction.destination);
  const Slot* slot = callee.kind == Value::Kind::constant ? stub_target(callee.number) : nullptr;
  return slot != nullptr ? Value{.kind = Value::Kind::symbol, .slot = slot} : callee;
}

const Slot* Walker::stub_target(std::uint64_t address) const {
  const std::uint64_t slot = stub_slot(image_, arch_, address);
  return slot != 0 ? image_.slot_at(slot) : nullptr;
}

}  // namespace linkclash::binary::code
