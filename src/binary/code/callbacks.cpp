#include "linkclash/binary/callbacks.hpp"

#include "../damage.hpp"
#include "referrers.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Value;
using code::Walker;

class Collector final : public code::Observer {
 public:
  explicit Collector(const CallbackArgument& argument_of) : argument_of_(&argument_of) {}

  void on_call(const Value& callee, const code::Machine& machine) override {
    if (callee.kind != Value::Kind::symbol) return;
    called_.insert(callee.slot->symbol);
    if (const std::optional<std::size_t> argument = (*argument_of_)(callee.slot->symbol)) {
      callbacks_.push_back({machine.argument(*argument).address()});
    }
  }

  [[nodiscard]] Calls result(bool is_complete) const {
    return {{called_.begin(), called_.end()}, callbacks_, is_complete};
  }

 private:
  const CallbackArgument* argument_of_;
  std::set<std::string_view> called_;
  std::vector<Callback> callbacks_;
};

Calls walk(const Object& object, const std::vector<std::uint64_t>& functions, const Walker::Limits& limits,
           const CallbackArgument& argument_of) {
  Walker walker(object, limits);
  Collector collector(argument_of);
  // One at a time, since a walk holds only so many functions in its queue.
  return collector.result(
      std::ranges::all_of(functions, [&](std::uint64_t start) { return walker.walk({start}, collector); }));
}

}  // namespace

Calls calls_from(const Object& object, const std::vector<std::uint64_t>& functions,
                 const CallbackArgument& argument_of) {
  if (!Walker::can_walk(object)) return {};
  return empty_if_damaged([&] { return walk(object, functions, {.depth = 4, .instructions = 400'000}, argument_of); });
}

Calls calls_beside_callbacks(const Object& object, const CallbackArgument& argument_of) {
  if (!Walker::can_walk(object)) return {};
  return empty_if_damaged([&] {
    std::vector<Name> takers;
    for (const Slot& slot : object.image().slots()) {
      if (argument_of(slot.symbol)) takers.emplace_back(slot.symbol);
    }
    if (!object.image().function_around(0)) return Calls();
    return walk(object, code::functions_at(object, code::callers_of(object, takers)), {.instructions = 3'000'000},
                argument_of);
  });
}

}  // namespace linkclash::binary
