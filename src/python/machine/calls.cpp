// Definitions and calls.
#include <utility>

#include "../models/models.hpp"
#include "analyser.hpp"

namespace linkclash::python {
namespace {

/// Decorators are not run. Those that change how a function is called are known by name, and the rest are taken to
/// leave it as it is.
Function::Role role_of(const Node& function) {
  for (const Node& decorator : function.children()) {
    const std::string_view name = final_name(decorator);
    if (name.ends_with("property")) return Function::Role::property;
    if (name == "staticmethod") return Function::Role::static_method;
    if (name == "classmethod") return Function::Role::class_method;
    if (name == "contextmanager") return Function::Role::context_manager;
  }
  return Function::Role::plain;
}

bool is_accessor(const Node& function) {
  return function.size > 0 && (final_name(function[0]) == "setter" || final_name(function[0]) == "deleter");
}

/// Whether a result could help to tell which library or module is meant.
bool is_useful(const Value& result) {
  if (result.is_sequence()) return !result.as<List>().items.empty() && result.as<List>().items[0].is_pathlike();
  return result.is_pathlike() || result.is(Type::module) || (result.is(Type::boolean) && !result.guessed());
}

/// A native function with such a name, given a library's path, opens it: TF_LoadLibrary, or cffi's dlopen.
bool is_named_like_dlopen(std::string_view name) {
  return name == "dlopen" || name.ends_with("LoadLibrary") || name.ends_with("load_library");
}

}  // namespace

Value Calls::define(const Node& node) {
  Namespace* closure = py_.scope().is_class ? py_.scope().outer : &py_.scope();
  closure->captured = true;
  if (node.is(Syntax::class_definition)) return {Type::class_object, &py_.heap.keep(Class{&node, closure})};
  const Function::Role role = node.is(Syntax::function) ? role_of(node) : Function::Role::plain;
  return {Type::function, &py_.heap.keep(Function{&node, closure, role})};
}

void Calls::execute_definition(const Node& node) {
  if (is_accessor(node)) return;
  const Value defined = define(node);
  if (defined.is(Type::class_object) && node.has(Trait::acts_at_once)) py_.attributes.build_class(defined.as<Class>());
  py_.expressions.set_variable(defined_name(node), defined);
  ModuleState& module = *py_.scope().module;
  const bool is_outermost = py_.scope().outer == nullptr;
  if (&module == run_->module && !module.is_standard && !py_.scope().is_class && (is_outermost || run_->surveying)) {
    module.definitions.push_back(defined);
  }
}

Value Calls::evaluate_call(const Node& node) {
  Call made{.spelling = node.text()};
  made.arguments.reserve(node.size);
  Value callee;
  Model method = nullptr;
  if (node[0].is(Syntax::attribute)) {
    // The methods of built-in types are called too often to bind each one first.
    const Value object = py_.expressions.evaluate(node[0][0]);
    if (!object.is(Type::instance)) method = find_function(method_prefix(object), node[0].text());
    if (method != nullptr) made.arguments.push_back(object);
    callee = method != nullptr ? object : py_.attributes.attribute(object, node[0].text());
  } else {
    callee = py_.expressions.evaluate(node[0]);
  }
  for (const Node& argument : node.children().subspan(1)) {
    if (argument.is(Syntax::keyword)) {
      made.keywords.push_back({argument.text(), py_.expressions.evaluate(argument[0])});
    } else if (argument.is(Syntax::star)) {
      const List items = py_.operators.items_of(py_.expressions.evaluate(argument[0]));
      if (!made.partial) made.arguments.insert(made.arguments.end(), items.items.begin(), items.items.end());
      made.partial = made.partial || items.partial;
    } else if (argument.is(Syntax::double_star)) {
      const Value table = py_.expressions.evaluate(argument[0]);
      made.partial = made.partial || !table.is(Type::dict);
      if (!table.is(Type::dict)) continue;
      for (const auto& [key, value] : table.as<Table>().entries()) made.keywords.push_back({key.text(), value});
      py_.budget.spend(made.keywords.size());
    } else if (const Value value = py_.expressions.evaluate(argument); !made.partial) {
      made.arguments.push_back(value);
    }
  }
  if (!run_->raised.empty()) return {};
  run_->frame->offset = node.offset;
  if (method != nullptr) return py_.stopped() ? Value() : method(py_, made);
  if (callee.is(Type::unknown) && is_named_like_dlopen(final_name(node)) && made.at(0).is_pathlike()) {
    const std::string_view file = made.at(0).text();
    if (contains(file, ".so") || file.ends_with(".dylib"))
      py_.recorder.open_library(made.at(0), made.at(1), made.spelling);
  }
  return call(callee, std::move(made)).guessed_if(callee.guessed());
}

Value Calls::call(const Value& callee, Call call) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep() || !run_->raised.empty()) return {};
  switch (callee.type()) {
    case Type::external: {
      const Model model = find_function(callee.text());
      return model != nullptr ? model(py_, call) : Value();
    }
    case Type::method: {
      const Call& given = callee.as<Method>().given;
      call.arguments.insert(call.arguments.begin(), given.arguments.begin(), given.arguments.end());
      call.keywords.insert(call.keywords.end(), given.keywords.begin(), given.keywords.end());
      return py_.budget.spend(call.arguments.size() + call.keywords.size())
                 ? this->call(callee.as<Method>().function, std::move(call))
                 : Value();
    }
    case Type::function: {
      auto& function = callee.as<Function>();
      if (function.role == Function::Role::context_manager)
        return py_.heap.bind(callee, std::move(call), Type::context);
      return function.node->is_async ? Value() : call_function(function, call);
    }
    case Type::class_object:
      return instantiate(callee.as<Class>(), std::move(call));
    case Type::instance:
      return callee.as<Instance>().type != nullptr
                 ? this->call(py_.attributes.find_attribute(callee, "__call__"), std::move(call))
                 : Value();
    default:
      return {};
  }
}

Value Calls::instantiate(Class& type, Call call) {
  if (py_.stopped()) return {};
  // What a custom __new__ returns is anyone's guess.
  if (py_.attributes.class_attribute(type, "__new__").is_bound() && !type.node->has(Trait::loads)) return {};
  const Value instance(Type::instance, &py_.heap.keep(Instance{&type, {}, &py_.heap.new_table()}));
  call.arguments.insert(call.arguments.begin(), instance);
  Value initialiser = py_.attributes.class_attribute(type, "__init__");
  for (const std::string_view base : {"ctypes.CDLL", "types.ModuleType"}) {
    if (!initialiser.is_bound() && py_.attributes.inherits(type, base))
      initialiser = py_.heap.external(base, "__init__");
  }
  // An initialiser that was cut short returns unknown.
  if (initialiser.is_bound() && this->call(initialiser, std::move(call)).is(Type::unknown)) {
    instance.as<Instance>().attributes->partial = true;
  }
  return instance;
}

Value Calls::call_function(Function& function, const Call& call, OnYield* on_yield) {
  const Node& node = *function.node;
  if (node.has(Trait::loads)) {
    py_.budget.refuel(Budget::steps_a_loader);
  } else if (run_->fuel <= 0 || function.wasted_steps > (node.has(Trait::imports) ? Budget::most_wasted_by_importer
                                                                                  : Budget::most_wasted_steps)) {
    return {};
  } else if (node.has(Trait::imports)) {
    py_.budget.refuel(Budget::steps_an_importer);
  }
  if (run_->calls >= Budget::deepest_call) return {};
  const std::size_t first = run_->operations->size();
  const std::int64_t steps = run_->steps;
  const Value result = run_function(function, call, on_yield);
  const bool is_needed =
      run_->operations->size() > first || is_useful(result) || on_yield != nullptr || !run_->raised.empty();
  if (!is_needed && defined_name(node) != "__getattr__") function.wasted_steps += run_->steps - steps;
  if (on_yield == nullptr) repeat_first_effects(function, call, first);
  return result;
}

/// A function that opens a library once and keeps it must count for every module that calls it.
void Calls::repeat_first_effects(Function& function, const Call& call, std::size_t first) {
  const Value receiver = call.at(0);
  if (call.arguments.size() > (receiver.is_object() ? 1 : 0) || !call.keywords.empty()) return;
  const auto effects = std::span(*run_->operations).subspan(first);
  const auto opens = [](const Operation& each) {
    return each.kind == Operation::Kind::open_library || !each.body.empty();
  };
  if (std::any_of(effects.begin(), effects.end(), opens)) {
    if (function.first_effects || run_->trials > 0) return;
    function.first_effects = std::make_unique<Operations>(effects.begin(), effects.end());
    function.first_receiver = receiver;
    function.last_user = run_->module;
  } else if (function.first_effects && function.first_receiver.same_as(receiver) &&
             function.last_user != run_->module) {
    if (run_->trials == 0) function.last_user = run_->module;
    py_.recorder.replay(*function.first_effects);
  }
}

Value Calls::run_function(Function& function, const Call& call, OnYield* on_yield) {
  const Node& definition = function.scope->source->definition(*function.node);
  Namespace& locals = py_.heap.new_scope(function.scope);
  Frame frame{.scope = &locals, .caller = run_->frame, .offset = function.node->offset, .is_function = true};
  frame.receiver = call.at(0);
  frame.function = function.node;
  // A generator is run to its end at once.
  std::vector<Value> yielded;
  OnYield collect = [&](const Value& value) { yielded.push_back(value); };
  frame.on_yield = on_yield != nullptr ? on_yield : &collect;

  const int doubt = run_->doubt;
  const std::uint64_t guesses = run_->guesses;
  run_->frame = &frame;
  ++run_->calls;
  bind_parameters(definition[0], call);
  py_.statements.execute_block(definition[1]);
  --run_->calls;
  run_->frame = frame.caller;
  const bool guessed = std::exchange(run_->doubt, doubt) > doubt;
  run_->guesses = guesses;
  py_.heap.release(locals);

  if (definition[1].has(Trait::yields)) return py_.heap.list(std::move(yielded), Type::list, guessed || py_.stopped());
  return py_.stopped() || definition[1].is(Syntax::empty) ? Value() : frame.result.guessed_if(guessed);
}

void Calls::bind_parameters(const Node& parameters, const Call& call) {
  Table& locals = *py_.scope().variables;
  std::size_t next = 0;
  for (const Node& parameter : parameters.children()) {
    Value value;
    if (parameter.is(Syntax::star)) {
      const auto rest = std::span(call.arguments).subspan(std::min(next, call.arguments.size()));
      value = py_.heap.list({rest.begin(), rest.end()}, Type::tuple, call.partial);
      next = call.arguments.size();
    } else if (parameter.is(Syntax::double_star)) {
      value = py_.heap.dict();
      value.as<Table>().partial = call.partial;
      for (const Keyword& keyword : call.keywords) {
        if (!locals.get(keyword.name).is_bound()) value.as<Table>().set(keyword.name, keyword.value);
      }
    } else {
      value = call.at(next++, parameter.text());
      // A default is evaluated at the call, not the definition. In a survey it is only one of the possibilities.
      const bool is_omitted = !value.is_bound() || (call.partial && value.is(Type::unknown));
      if (is_omitted) value = py_.expressions.evaluate(parameter[0]).guessed_if(call.partial);
    }
    locals.set(parameter.text(), value);
  }
}

void Calls::execute_source(Source& source, Table& globals, Table& locals) {
  if (run_->calls >= Budget::deepest_call) return;
  Namespace* inner = &py_.heap.keep(Namespace{&globals, nullptr, py_.scope().module, &source, {}, true});
  if (&locals != &globals) inner = &py_.heap.keep(Namespace{&locals, inner, py_.scope().module, &source, {}, true});
  Frame frame{.scope = inner, .caller = run_->frame};
  run_->frame = &frame;
  ++run_->calls;
  py_.statements.execute_block(source.root());
  --run_->calls;
  run_->frame = frame.caller;
}

}  // namespace linkclash::python
