// The standard library's ways to call a function for someone else. A thread's work is done where the thread starts.
#include "models.hpp"

namespace linkclash::python {
namespace {

Value initialise_thread(Analyser& py, const Call& call) {
  // After the thread itself comes its group.
  py.attributes.set_attribute(call.at(0), "_target", call.at(2, "target").or_else(Value::none()));
  py.attributes.set_attribute(call.at(0), "_args", call.at(4, "args").or_else(py.heap.list({})));
  py.attributes.set_attribute(call.at(0), "_kwargs", call.at(5, "kwargs").or_else(py.heap.dict()));
  return Value::none();
}

Value new_thread(Analyser& py, const Call& call) {
  Call whole = call;
  whole.arguments.insert(whole.arguments.begin(), py.heap.record("threading.Thread"));
  initialise_thread(py, whole);
  return whole.arguments[0];
}

Value run_thread(Analyser& py, const Call& call) {
  const List arguments = py.operators.items_of(field_of(call, "_args"));
  Call work{.arguments = arguments.items, .partial = arguments.partial, .spelling = call.spelling};
  if (const Value keywords = field_of(call, "_kwargs"); keywords.is(Type::dict)) {
    for (const auto& [name, value] : keywords.as<Table>().entries()) work.keywords.push_back({name.text(), value});
  }
  py.calls.call(field_of(call, "_target"), std::move(work));
  return Value::none();
}

Value start_thread(Analyser& py, const Call& call) {
  return py.attributes.call_special(call.at(0), "run").is_bound() ? Value::none() : run_thread(py, call);
}

/// The call without its first `count` arguments.
Call after(const Call& call, std::size_t count) {
  Call rest = call;
  rest.arguments.erase(rest.arguments.begin(),
                       rest.arguments.begin() + static_cast<std::ptrdiff_t>(std::min(count, rest.arguments.size())));
  return rest;
}

Value submit(Analyser& py, const Call& call) {
  return py.heap.record("Future", {{"_result", py.calls.call(call.at(1), after(call, 2))}});
}

Value reduce(Analyser& py, const Call& call) {
  const List items = py.operators.items_of(call.at(1));
  Value result = call.at(2);
  for (const Value& item : items.items) {
    result = result.is_bound() ? py.calls.call_with(call.at(0), {result, item}) : item;
    if (!py.budget.spend(1)) return {};
  }
  return items.partial ? Value() : result.or_else({});
}

Value map_with_stars(Analyser& py, const Call& call) {
  List items = py.operators.items_of(call.at(1));
  for (Value& item : items.items) {
    const List arguments = py.operators.items_of(item);
    item = py.calls.call(call.at(0), {arguments.items, {}, arguments.partial, call.spelling});
  }
  if (items.partial) py.calls.call(call.at(0), {.partial = true, .spelling = call.spelling});
  return py.heap.list(std::move(items.items), Type::list, items.partial);
}

/// The block of the `with` is not known here, so the manager is left as it is when entered.
Value enter_context(Analyser& py, const Call& call) {
  if (call.at(1).is(Type::context) && py.lookahead.leads_to_load(call.at(1).as<Method>().function))
    py.recorder.unfollowed(Unfollowed::Kind::code, call.spelling,
                           py.lookahead.mentions_global() && !py.run().surveying);
  return call.at(1).or_else({});
}

constexpr NamedModel models[] = {
    {"threading.Thread", new_thread},
    {"threading.Thread.__init__", initialise_thread},
    {"threading.Thread.start", start_thread},
    {"threading.Thread.run", run_thread},
    {"concurrent.futures.ThreadPoolExecutor multiprocessing.pool.ThreadPool",
     [](Analyser& py, const Call&) { return py.heap.record("Executor"); }},
    {"Executor.submit", submit},
    {"Executor.map",
     [](Analyser& py, const Call& call) { return py.calls.call({Type::external, "builtins.map"}, after(call, 1)); }},
    {"Future.result", [](Analyser&, const Call& call) { return field_of(call, "_result"); }},
    {"asyncio.run functools.update_wrapper builtins.staticmethod", first_argument},
    {"functools.wraps", [](Analyser&, const Call&) { return Value(Type::external, "functools.update_wrapper"); }},
    {"functools.reduce", reduce},
    {"itertools.starmap", map_with_stars},
    {"ExitStack.enter_context", enter_context},
    {"operator.or_", [](Analyser& py, const Call& call) { return py.operators.binary("|", call.at(0), call.at(1)); }},
    {"operator.add", [](Analyser& py, const Call& call) { return py.operators.binary("+", call.at(0), call.at(1)); }},
    {"operator.truediv",
     [](Analyser& py, const Call& call) { return py.operators.binary("/", call.at(0), call.at(1)); }},
};

}  // namespace

std::span<const NamedModel> callback_models() { return models; }

}  // namespace linkclash::python
