// Decorators and the hooks of classes are run only where they may lead to a load. Running them all would be slow,
// and would hide most functions behind wrappers that are not understood.
#include "../syntax/scanner.hpp"
#include "analyser.hpp"

namespace linkclash::python {
namespace {

/// The decorators that change how a function is called are known by name.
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

bool is_dataclass(const Node& definition) {
  return std::ranges::any_of(definition.children(), [](const Node& decorator) {
    return final_name(decorator) == "dataclass" || final_name(decorator) == "define" ||
           final_name(decorator) == "frozen";
  });
}

/// The annotated names of a class's body. The parser drops annotations, so they are read from the text.
std::vector<std::string_view> field_names(const Node& definition) {
  std::vector<std::string_view> names;
  Scanner scanner(definition.text(), 0);
  int body_indent = -1;
  while (scanner.token().kind != TokenKind::end) {
    const bool ends_line = scanner.token().kind == TokenKind::newline;
    scanner.advance();
    if (!ends_line) continue;
    if (body_indent < 0) body_indent = scanner.indent();
    const Token first = scanner.token();
    if (scanner.indent() != body_indent || first.kind != TokenKind::name) continue;
    if (first.text == "def") break;
    scanner.advance();
    if (scanner.token().text != ":") continue;
    scanner.advance();
    if (scanner.token().text != "ClassVar") names.push_back(first.text);
  }
  return names;
}

}  // namespace

Value Definitions::define(const Node& node) {
  Namespace* closure = py_.scope().is_class ? py_.scope().outer : &py_.scope();
  closure->captured = true;
  if (node.is(Syntax::class_definition)) return {Type::class_object, &py_.heap.keep(Class{&node, closure})};
  const Function::Role role = node.is(Syntax::function) ? role_of(node) : Function::Role::plain;
  return {Type::function, &py_.heap.keep(Function{&node, closure, role})};
}

void Definitions::execute_definition(const Node& node) {
  if (is_accessor(node)) return;
  const Value defined = define(node);
  ModuleState& module = *py_.scope().module;
  const bool has_loaders = !run_->surveying && py_.lookahead.has_loaders(module);
  const bool mentions_loader = has_loaders && py_.lookahead.mentions_loader(module, node.text());
  if (defined.is(Type::class_object)) {
    if (node.has(Trait::acts_at_once) || mentions_loader) py_.attributes.build_class(defined.as<Class>(), true);
    if (mentions_loader) run_class_hooks(defined.as<Class>());
  } else if (mentions_loader) {
    for (const Node& parameter : py_.scope().source->definition(node)[0].children()) {
      if (parameter.size > 0 && py_.lookahead.leads_to_load(parameter[0])) py_.expressions.evaluate(parameter[0]);
    }
  }
  py_.expressions.set_variable(defined_name(node), has_loaders ? decorate(node, defined) : defined);
  const bool is_outermost = py_.scope().outer == nullptr;
  if (&module == run_->module && !module.is_standard && !py_.scope().is_class && (is_outermost || run_->surveying)) {
    module.definitions.push_back(defined);
  }
}

Value Definitions::decorate(const Node& node, Value defined) {
  if (node.size == 0 || role_of(node) != Function::Role::plain) return defined;
  const bool is_loader = defined.is(Type::function) && py_.lookahead.leads_to_load(defined);
  for (std::size_t index = node.size; index-- > 0;) {
    const Node& decorator = node[index];
    const std::string_view written = decorator.is(Syntax::call) ? decorator.text() : final_name(decorator);
    if (!is_loader && !py_.lookahead.mentions_loader(*py_.scope().module, written)) continue;
    py_.budget.refuel(Budget::steps_a_survey);
    const Value result = py_.calls.call_with(py_.expressions.evaluate(decorator), {defined});
    // A decorator that is not understood is taken to leave the function as it is.
    if (!result.is_vague()) defined = result;
    if (is_loader && result.is(Type::function)) result.as<Function>().leads_to_load = true;
  }
  return defined;
}

void Definitions::run_class_hooks(Class& type) {
  const Value made(Type::class_object, &type);
  Value metaclass = type.metaclass;
  const std::vector<Keyword> keywords = type.keywords;
  for (const Value& base : std::vector(type.bases)) {
    if (!base.is(Type::class_object)) continue;
    const Value hook = py_.attributes.class_attribute(base.as<Class>(), "__init_subclass__");
    if (py_.lookahead.leads_to_load(hook)) py_.calls.call(hook, {{made}, keywords});
    metaclass = metaclass.or_else(base.as<Class>().metaclass);
  }
  type.metaclass = metaclass;
  if (!metaclass.is(Type::class_object)) return;
  for (const std::string_view name : {"__new__", "__init__"}) {
    const Value hook = py_.attributes.class_attribute(metaclass.as<Class>(), name);
    if (!py_.lookahead.leads_to_load(hook)) continue;
    py_.calls.call(hook, {{name == "__new__" ? metaclass : made, Value::literal(defined_name(*type.node)),
                           py_.heap.list(type.bases, Type::tuple), Value(Type::dict, type.attributes)},
                          keywords});
  }
}

bool Definitions::fill_fields(const Value& instance, const Call& call) {
  Class& type = *instance.as<Instance>().type;
  const bool is_tuple = py_.attributes.inherits(type, "typing.NamedTuple");
  if (!is_tuple && !is_dataclass(*type.node)) return false;
  Table& attributes = *instance.as<Instance>().attributes;
  // The fields of a base come first, and are not counted.
  attributes.partial = !is_tuple && !type.bases.empty();
  std::size_t position = attributes.partial ? call.arguments.size() : 0;
  py_.budget.spend(type.node->text_size / (Budget::bytes_a_step * 4));
  for (const std::string_view name : field_names(*type.node)) {
    Value given = call.at(position++, name);
    if (attributes.partial && !call.arguments.empty()) given = given.or_else({});
    if (given.is_bound()) attributes.set(name, given);
  }
  py_.attributes.call_special(instance, "__post_init__");
  py_.attributes.call_special(instance, "__attrs_post_init__");
  return true;
}

}  // namespace linkclash::python
