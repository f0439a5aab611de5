#include "analyser.hpp"

namespace linkclash::python {
namespace {

const Node& node_of(const Value& definition) {
  return definition.is(Type::function) ? *definition.as<Function>().node : *definition.as<Class>().node;
}

}  // namespace

void Surveyor::survey_definition(const Value& definition, const Value& receiver) {
  const Node& node = node_of(definition);
  if (!surveyed_.insert(&node).second) return;
  py_.budget.refuel(Budget::steps_a_survey);
  if (definition.is(Type::function)) {
    const bool is_method = receiver.is_bound() && definition.as<Function>().role != Function::Role::static_method;
    const Call call{.arguments = is_method ? std::vector{receiver} : std::vector<Value>(), .partial = true};
    py_.recorder.add_later(
        *run_->module, py_.recorder.trial([&] { py_.calls.run_function(definition.as<Function>(), call, nullptr); }));
    return;
  }
  auto& type = definition.as<Class>();
  py_.attributes.build_class(type);
  const Value instance(Type::instance, &py_.heap.keep(Instance{&type, {}, &py_.heap.new_table()}));
  instance.as<Instance>().attributes->partial = true;
  for (const auto& [name, member] : type.attributes->entries()) {
    if (!member.is(Type::function) && !member.is(Type::class_object)) continue;
    const bool is_inside =
        node_of(member).offset > node.offset && node_of(member).offset < node.offset + node.text_size;
    if (is_inside && (run_->module->is_own || node_of(member).has(Trait::loads))) survey_definition(member, instance);
  }
}

/// Calls functions with unknown arguments, to see what they may load: all of the user's, and of an installed module
/// those that open a library, or that name such a function and so may tell it which library.
void Surveyor::survey(ModuleState& module) {
  std::vector<std::string_view> loaders;
  for (const Value& definition : module.definitions) {
    const Node& node = node_of(definition);
    if (node.has(Trait::loads) && node.is(Syntax::function)) loaders.push_back(defined_name(node));
  }
  const auto is_wanted = [&](const Node& node) {
    return module.is_own || node.has(Trait::loads) || std::any_of(loaders.begin(), loaders.end(), [&](auto name) {
             return node.is(Syntax::function) && contains(node.text(), concat(name, '('));
           });
  };
  Operations unused;
  py_.registry.in_module(module, unused, [&] {
    run_->surveying = true;
    // A function that is surveyed adds those that it defines.
    for (std::size_t index = 0; index < std::min(module.definitions.size(), Budget::most_surveyed); ++index) {
      const Value definition = module.definitions[index];
      if (is_wanted(node_of(definition))) survey_definition(definition, Value::unbound());
    }
  });
  module.definitions = {};
  py_.recorder.settle_later(module);
}

}  // namespace linkclash::python
