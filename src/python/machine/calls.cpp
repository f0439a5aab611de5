#include <utility>

#include "../models/models.hpp"
#include "../syntax/scanner.hpp"
#include "analyser.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::python {
namespace {

/// Whether a result could help to tell which library or module is meant.
bool is_useful(const Value& result) {
  if (result.is_sequence()) return !result.as<List>().items.empty() && result.as<List>().items[0].is_pathlike();
  return result.is_pathlike() || result.is(Type::module) || (result.is(Type::boolean) && !result.guessed());
}

bool is_named_like_library(std::string_view file) {
  return contains(base_name(file), ".so") || file.ends_with(".dylib") || file.ends_with(".dll");
}

bool is_logging(std::string_view name) {
  static constexpr std::string_view names[] = {"print", "debug",     "info", "warn", "warning",
                                               "error", "exception", "log",  "write"};
  return has(std::span(names), name);
}

}  // namespace

Value Calls::evaluate_call(const Node& node) {
  Call made{.spelling = node.text()};
  made.arguments.reserve(node.size);
  Value callee;
  Model method = nullptr;
  const ModuleState* home = nullptr;
  if (node[0].is(Syntax::attribute)) {
    // The methods of built-in types are called too often to bind each one first.
    const Value object = py_.expressions.evaluate(node[0][0]);
    if (object.is(Type::module)) home = &object.as<ModuleState>();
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
  if (run_->fuel > 0) py_.surveyor.account_for(node);
  if (!run_->raised.empty()) return {};
  run_->frame->offset = node.offset;
  if (method != nullptr) return py_.stopped() ? Value() : method(py_, made);
  if (callee.is(Type::function)) home = callee.as<Function>().scope->module;
  if (home != nullptr) py_.recorder.use_package(*home);
  if (callee.is_vague() && find_function(callee.text()) == nullptr) call_unknown(node, callee, made);
  return call(callee, std::move(made)).guessed_if(callee.guessed());
}

/// Code that is not followed may open a library if it is named so, or is handed one, or is handed something that loads.
void Calls::call_unknown(const Node& node, const Value& callee, const Call& call) {
  const std::string_view name = final_name(node);
  if (traits_of_calling(name) == Trait::loads && (target_.is_windows() || !contains(lower(call.spelling), "windll"))) {
    // Such as TF_LoadLibrary, or the dlopen of a compiled cffi module.
    if (name == "setdlopenflags") {
      py_.recorder.set_flags(call.at(0), call.spelling);
    } else if (name == "load_extension") {
      open_sqlite_extension(py_, call);
    } else if (name.ends_with("DLL") || is_named_like_library(call.at(0).text())) {
      py_.recorder.open_library(
          call.at(0, "name"), name.ends_with("DLL") || call.at(1).is_number() ? call.at(1, "mode") : Value::integer(0),
          call.spelling);
    } else if (!call.at(0).is_absent()) {
      py_.recorder.unfollowed(Unfollowed::Kind::library, call.spelling, contains(call.spelling, "RTLD_GLOBAL"));
    }
    return;
  }
  if (run_->module->is_standard || is_logging(name)) return;
  const bool is_standard =
      callee.is(Type::external) && is_standard_module(top_name(callee.text()), target_.python().minor, false);
  const auto inspect = [&](const Value& given) {
    const bool is_library = !is_standard && given.is_pathlike() && given.text().starts_with('/') &&
                            is_named_like_library(given.text()) && target_.tree().is_file(given.text());
    if (!is_library && (given.is(Type::class_object) || !py_.lookahead.leads_to_load(given))) return;
    py_.recorder.unfollowed(Unfollowed::Kind::code, call.spelling, contains(call.spelling, "RTLD_GLOBAL"));
  };
  for (const Value& argument : call.arguments) inspect(argument);
  for (const Keyword& keyword : call.keywords) inspect(keyword.value);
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
      // A coroutine that loads is most likely awaited.
      return function.node->is_async && !py_.lookahead.leads_to_load(callee) ? Value() : call_function(function, call);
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
  Value instance(Type::instance, &py_.heap.keep(Instance{&type, {}, &py_.heap.new_table()}));
  if (const Value creator = py_.attributes.class_attribute(type, "__new__"); creator.is_bound()) {
    // What a custom __new__ returns is anyone's guess.
    if (py_.lookahead.loading_methods(type).empty()) return {};
    Call creation = call;
    creation.arguments.insert(creation.arguments.begin(), Value(Type::class_object, &type));
    const Value created = this->call(creator, std::move(creation));
    if (created.is(Type::instance) && created.as<Instance>().type == &type) instance = created;
  }
  if (!py_.attributes.class_attribute(type, "__init__").is_bound() && py_.definitions.fill_fields(instance, call))
    return instance;
  call.arguments.insert(call.arguments.begin(), instance);
  Value initialiser = py_.attributes.class_attribute(type, "__init__");
  for (const std::string_view base : {"ctypes.CDLL", "ctypes.PyDLL", "types.ModuleType", "threading.Thread"}) {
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
  const auto is_loader = [&](const Value& value) {
    return !value.is(Type::class_object) && py_.lookahead.leads_to_load(value);
  };
  const bool is_given_loader = std::ranges::any_of(call.arguments, is_loader);
  if (!py_.budget.admit(function, is_given_loader || is_loader({Type::function, &function}))) return {};
  const std::size_t first = run_->operations->size();
  const std::int64_t steps = run_->steps;
  const std::size_t loads = run_->loads;
  const Value result = run_function(function, call, on_yield, is_given_loader);
  function.has_loaded = function.has_loaded || run_->loads > loads;
  // A costly helper must not stop the loader that called it.
  if (run_->fuel <= 0 && run_->frame->leads_to_load && !run_->surveying) py_.budget.refuel(Budget::steps_a_survey);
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

Value Calls::run_function(Function& function, const Call& call, OnYield* on_yield, bool is_given_loader) {
  const Node& definition = function.scope->source->definition(*function.node);
  Namespace& locals = py_.heap.new_scope(function.scope);
  Frame frame{.scope = &locals, .caller = run_->frame, .offset = function.node->offset, .is_function = true};
  frame.leads_to_load = is_given_loader || py_.lookahead.leads_to_load(Value(Type::function, &function));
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
  if (run_->fuel <= 0 && (frame.leads_to_load || function.node->has(Trait::imports)))
    py_.budget.give_up(concat(defined_name(*function.node), "()"), frame.leads_to_load);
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
  const bool acts = source.root().has(Trait::loads | Trait::imports);
  if (run_->calls >= Budget::deepest_call) {
    if (acts) py_.budget.give_up("exec()", source.may_name_loader());
    return;
  }
  if (acts) py_.budget.refuel(Budget::steps_a_survey);
  Namespace* inner = &py_.heap.keep(Namespace{&globals, nullptr, py_.scope().module, &source, {}, true});
  if (&locals != &globals) inner = &py_.heap.keep(Namespace{&locals, inner, py_.scope().module, &source, {}, true});
  Frame frame{.scope = inner, .caller = run_->frame};
  run_->frame = &frame;
  ++run_->calls;
  py_.statements.execute_block(source.root());
  --run_->calls;
  run_->frame = frame.caller;
  if (acts && run_->fuel <= 0) py_.budget.give_up("exec()", source.may_name_loader());
}

}  // namespace linkclash::python
