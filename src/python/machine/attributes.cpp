// Attributes of modules, classes and instances, with the hooks that lazy imports rely on.
#include <utility>

#include "../models/models.hpp"
#include "analyser.hpp"

namespace linkclash::python {
namespace {

Value probably_missing() { return Value::unbound().guessed_if(true); }

}  // namespace

std::string_view method_prefix(const Value& object) {
  if (object.is(Type::text)) return "str";
  if (object.is(Type::path)) return "Path";
  if (object.is(Type::dict)) return "dict";
  if (object.is(Type::instance)) return object.as<Instance>().model;
  return object.is_sequence() ? "list" : "";
}

Value Attributes::attribute(const Value& object, std::string_view name) {
  const Value found = find_attribute(object, name);
  if (!found.is_bound() && !found.guessed()) py_.exceptions.raise("AttributeError");
  return found.or_else({});
}

Value Attributes::find_attribute(const Value& object, std::string_view name) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep()) return {};
  switch (object.type()) {
    case Type::module:
      return module_attribute(object.as<ModuleState>(), name);
    case Type::lazy_module:
      return find_attribute(py_.imports.import_module(object.as<ModuleState>()), name);
    case Type::external:
      // Any attribute of ctypes.cdll but its method is a library.
      if (object.text() == "ctypes.cdll" && name != "LoadLibrary" && !name.starts_with('_'))
        return py_.operators.subscript(object, Value::literal(name));
      return py_.heap.external(object.text(), name);
    case Type::class_object:
      if (name == "__name__") return Value::literal(defined_name(*object.as<Class>().node));
      return described(class_attribute(object.as<Class>(), name), Value::unbound(), object.as<Class>())
          .or_else(probably_missing());
    case Type::instance:
      return instance_attribute(object, name);
    case Type::none:
      return probably_missing();
    default:
      return modelled_attribute(object, name).or_else({});
  }
}

Value Attributes::modelled_attribute(const Value& object, std::string_view name) {
  const std::string_view prefix = method_prefix(object);
  if (const Model property = find_constant(prefix, name))
    return property(py_, {.arguments = {object}, .spelling = name});
  return find_function(prefix, name) != nullptr ? py_.heap.bind(py_.heap.external(prefix, name), {{object}})
                                                : Value::unbound();
}

Value Attributes::module_attribute(ModuleState& module, std::string_view name) {
  if (name == "__name__") return Value::literal(module.module.name);
  if (name == "__spec__") return module_spec(py_, module);
  const bool is_opaque = !module.exists() || (module.is_standard && !name.starts_with("__"));
  // A package of the standard library may import a part of itself when that is first asked for.
  if (is_opaque && module.scope != nullptr && !module.folders.empty() && !module.scope->variables->get(name).is_bound())
    import_lazy_part(module, name);
  if (is_opaque || (module.is_modelled && is_modelled(module.module.name, name)))
    return py_.heap.external(module.module.name, name);
  if (module.scope == nullptr) return {};
  Table& globals = *module.scope->variables;
  if (name == "__dict__") return {Type::dict, &globals};
  // A hook may have cached the attribute, but each reader depends on what the hook imported.
  if (const auto known = module.lazy_attributes.find(name); known != module.lazy_attributes.end()) {
    py_.recorder.replay(known->second.effects);
    if (known->second.value.is_bound()) return known->second.value;
  } else if (const Value value = globals.get(name); value.is_bound()) {
    return py_.imports.reify(value);
  } else if (const Value lazy = lazy_attribute(module, name); lazy.is_bound()) {
    return lazy;
  }
  if (const auto child = module.children.find(name); child != module.children.end() && child->second->exists()) {
    return py_.imports.value_of(*child->second);
  }
  for (const std::string_view starred : module.starred) {
    if (is_modelled(starred, name)) return py_.heap.external(starred, name);
  }
  // A star import, the usual source of names that are not known, brings no private ones.
  if (globals.partial) return name.starts_with(module.folders.empty() ? "__" : "_") ? probably_missing() : Value();
  // The source may set it in a way that was not followed, unless it never spells the name.
  const bool is_mentioned = module.scope->source != nullptr && contains(module.scope->source->text(), name);
  return Value::unbound().guessed_if(is_mentioned || globals.get("__getattr__").is_bound() || name.starts_with("__"));
}

Value Attributes::call_getattr(const Value& hook, std::string_view name) {
  if (run_->calls == 0 || name == "__path__") py_.budget.refuel(Budget::steps_a_hook);
  run_->guards.push_back({.type = "AttributeError"});
  const Value value = py_.calls.call_with(hook, {Value::literal(name)});
  run_->guards.pop_back();
  if (run_->raised != "AttributeError") return value;
  run_->raised = {};
  return probably_missing();
}

/// The standard library's functions are not run, so this takes the import that the hook has for the name.
void Attributes::import_lazy_part(ModuleState& package, std::string_view name) {
  const Value hook = package.scope->variables->get("__getattr__");
  if (!hook.is(Type::function)) return;
  for (const Node& branch : package.scope->source->definition(*hook.as<Function>().node)[1].children()) {
    for (const Node& statement : branch.is(Syntax::if_statement) ? branch[1].children() : std::span<const Node>()) {
      if (statement.is(Syntax::import_from) && has(statement.children(), name, &Node::text))
        py_.imports.import_module(absolute_name(statement.text(), package.module.name));
    }
  }
}

/// PEP 562: a module's own __getattr__.
Value Attributes::lazy_attribute(ModuleState& module, std::string_view name) {
  const Value hook = module.scope->variables->get("__getattr__");
  if (!hook.is_bound() || name.starts_with("__")) return Value::unbound();
  const std::size_t first = run_->operations->size();
  py_.recorder.start_stretch();
  Value value = call_getattr(hook, name);
  if (value.is(Type::unknown) && module.children.contains(name)) value = Value::unbound();
  if (module.stage == ModuleState::Stage::done && run_->trials == 0 && run_->doubt == 0 && !py_.stopped()) {
    const auto effects = std::span(*run_->operations).subspan(first);
    module.lazy_attributes.try_emplace(std::string(name), value, Operations(effects.begin(), effects.end()));
  }
  return value;
}

void Attributes::build_class(Class& type, bool at_once) {
  if (type.attributes != nullptr) return;
  // A body that waited for its first use must not depend on who that user is.
  const bool is_late = !at_once;
  Operations ignored;
  Run late{.module = type.scope->module,
           .operations = &ignored,
           .stamp = py_.recorder.new_stamp(),
           .calls = 1,
           .fuel = Budget::steps_a_class};
  late.surveying = true;
  Run* const outer = std::exchange(run_, is_late ? &late : run_);
  const std::uint64_t guesses = outer->guesses;

  Namespace& body = py_.heap.new_scope(type.scope);
  body.captured = true;
  body.is_class = true;
  type.attributes = body.variables;
  const Node& definition = type.scope->source->definition(*type.node);
  Frame frame{.scope = type.scope, .caller = run_->frame, .offset = type.node->offset};
  run_->frame = &frame;
  for (const Node& base : definition[0].children()) {
    if (!base.is(Syntax::keyword)) {
      type.bases.push_back(py_.expressions.evaluate(base));
    } else if (base.text() == "metaclass") {
      type.metaclass = py_.expressions.evaluate(base[0]);
    } else {
      type.keywords.push_back({base.text(), py_.expressions.evaluate(base[0])});
    }
  }
  frame.scope = &body;
  py_.statements.execute_block(definition[1]);
  run_->frame = frame.caller;
  run_ = outer;
  run_->guesses = guesses;
}

Value Attributes::class_attribute(Class& type, std::string_view name, int depth) {
  if (depth > Budget::deepest_inheritance || !py_.budget.spend(1)) return Value::unbound();
  build_class(type);
  Value found = type.attributes->get(name);
  for (std::size_t index = 0; index < type.bases.size() && !found.is_bound(); ++index) {
    const Value base = type.bases[index];
    if (base.is(Type::class_object)) found = class_attribute(base.as<Class>(), name, depth + 1);
  }
  return found;
}

bool Attributes::inherits(Class& type, std::string_view base, int depth) {
  if (depth > Budget::deepest_inheritance || !py_.budget.spend(1)) return false;
  build_class(type);
  return std::any_of(type.bases.begin(), type.bases.end(), [&](const Value& each) {
    return each.is(Type::class_object) ? inherits(each.as<Class>(), base, depth + 1) : each.text() == base;
  });
}

/// A class's attribute as an instance, or the class itself, sees it.
Value Attributes::described(const Value& found, const Value& instance, Class& type) {
  if (!found.is(Type::function)) return found;
  const Function::Role role = found.as<Function>().role;
  if (role == Function::Role::class_method) return py_.heap.bind(found, {{Value(Type::class_object, &type)}});
  if (role == Function::Role::static_method || !instance.is_bound()) return found;
  return role == Function::Role::property ? py_.calls.call_with(found, {instance}) : py_.heap.bind(found, {{instance}});
}

Value Attributes::instance_attribute(const Value& object, std::string_view name) {
  const Instance& instance = object.as<Instance>();
  if (instance.model == "super") {
    const Value self = instance.attributes->get("self");
    for (const Value& base : std::vector(instance.type->bases)) {
      const Value found = base.is(Type::class_object) ? class_attribute(base.as<Class>(), name) : Value::unbound();
      if (found.is_bound()) return described(found, self, *instance.type);
      if (is_modelled(base.text(), name)) return py_.heap.bind(py_.heap.external(base.text(), name), {{self}});
    }
    return {};
  }
  if (name == "__dict__") return {Type::dict, instance.attributes};
  if (const Value own = instance.attributes->get(name); own.is_bound()) return own;
  if (instance.type == nullptr) return modelled_attribute(object, name).or_else({});
  if (name == "__class__") return {Type::class_object, instance.type};
  if (const Value found = class_attribute(*instance.type, name); found.is_bound())
    return described(found, object, *instance.type);
  if ((name == "start" || name == "run") && inherits(*instance.type, "threading.Thread"))
    return py_.heap.bind(py_.heap.external("threading.Thread", name), {{object}});
  const Value hook = class_attribute(*instance.type, "__getattr__");
  if (!hook.is(Type::function) || instance.attributes->partial || (name.starts_with("__") && name != "__path__"))
    return probably_missing();
  return call_getattr(py_.heap.bind(hook, {{object}}), name);
}

Value Attributes::call_special(const Value& object, std::string_view name, std::initializer_list<Value> arguments) {
  if (!object.is(Type::instance) || object.as<Instance>().type == nullptr) return Value::unbound();
  Class& type = *object.as<Instance>().type;
  const Value method = class_attribute(type, name);
  return method.is(Type::function) ? py_.calls.call_with(described(method, object, type), arguments) : Value::unbound();
}

void Attributes::set_attribute(const Value& object, std::string_view name, const Value& value) {
  Table* table = nullptr;
  if (object.is(Type::instance)) table = object.as<Instance>().attributes;
  if (object.is(Type::class_object)) {
    build_class(object.as<Class>());
    table = object.as<Class>().attributes;
  }
  if (object.is(Type::module)) {
    const ModuleState& module = object.as<ModuleState>();
    if (module.module.name == "sys" && name == "path" && value.is(Type::list) && run_->trials == 0)
      py_.realm().path = value;
    if (module.scope != nullptr && !module.is_standard) table = module.scope->variables;
  }
  if (table != nullptr) py_.heap.store(*table, Value::literal(name), value);
}

/// super() in a method looks in the bases of the class that defines the method.
Value Attributes::super_of(const Frame& frame) {
  if (!frame.receiver.is(Type::instance) || frame.receiver.as<Instance>().type == nullptr) return {};
  Class* owner = frame.receiver.as<Instance>().type;
  const auto defines = [&](const Class& type) {
    const std::string_view body = type.node->text();
    return std::less_equal<>()(body.data(), frame.function->text_start) &&
           std::less<>()(frame.function->text_start, body.data() + body.size());
  };
  for (int depth = 0; !defines(*owner); ++depth) {
    if (depth > Budget::deepest_inheritance || owner->bases.empty() || !owner->bases[0].is(Type::class_object))
      return {};
    owner = &owner->bases[0].as<Class>();
  }
  const Value proxy = py_.heap.record("super", {{"self", frame.receiver}});
  proxy.as<Instance>().type = owner;
  return proxy;
}

}  // namespace linkclash::python
