#include <utility>

#include "analyser.hpp"

namespace linkclash::python {

void Surveyor::account_for(const Node& code) {
  if (code.has(Trait::loads) || py_.lookahead.has_loaders(*py_.scope().module)) accounted_.insert(&code);
}

bool Surveyor::holds_back(const Unfollowed& place) {
  const auto is_same = [&](const auto& held) {
    return held.first == current_ && held.second.text == place.text && held.second.may_be_global == place.may_be_global;
  };
  if (current_ != nullptr && held_.size() < Budget::most_surveyed && std::ranges::none_of(held_, is_same))
    held_.emplace_back(current_, place);
  return current_ != nullptr;
}

/// Global flags matter by what is imported next, and when this code runs is not known.
void Surveyor::name_flags(const Operations& operations, std::string_view what) {
  for_each_operation(operations, [&](const Operation& operation) {
    if (sets_global_flags(operation)) py_.recorder.unfollowed(Unfollowed::Kind::flags, what, true, operation.where);
  });
}

void Surveyor::survey_function(Function& function, const Value& receiver) {
  if (!surveyed_.insert(function.node).second) return;
  py_.budget.refuel(Budget::steps_a_survey);
  const bool is_method = receiver.is_bound() && function.role != Function::Role::static_method;
  const Call call{.arguments = is_method ? std::vector{receiver} : std::vector<Value>(), .partial = true};
  current_ = &function;
  Operations operations = py_.recorder.trial([&] { py_.calls.run_function(function, call, nullptr, false); });
  name_flags(operations, defined_name(*function.node));
  current_ = nullptr;
  // A helper that sets the flags has a twin that puts them back, and its callers have been seen to use both.
  const auto is_more = [](const Operation& operation) { return operation.kind != Operation::Kind::set_flags; };
  if (function.has_loaded && !any_operation(operations, is_more)) return;
  py_.recorder.add_later(*run_->module, std::move(operations));
}

void Surveyor::survey_class(Class& type) {
  const Node& node = *type.node;
  const bool is_own = run_->module->is_own;
  if (!is_own && !node.has(Trait::loads) && !py_.lookahead.mentions_loader(*run_->module, node.text())) return;
  if (!surveyed_.insert(&node).second) return;
  py_.budget.refuel(Budget::steps_a_survey);
  py_.attributes.build_class(type);
  py_.lookahead.loading_methods(type);
  const Value instance(Type::instance, &py_.heap.keep(Instance{&type, {}, &py_.heap.new_table()}));
  instance.as<Instance>().attributes->partial = true;
  const auto is_inside = [&](const Node& member) {
    return member.offset > node.offset && member.offset < node.offset + node.text_size;
  };
  for (const auto& [name, member] : type.attributes->entries()) {
    if (member.is(Type::class_object) && is_inside(*member.as<Class>().node)) survey_class(member.as<Class>());
    if (member.is(Type::function) && is_inside(*member.as<Function>().node) &&
        (is_own || py_.lookahead.leads_to_load(member)))
      survey_function(member.as<Function>(), instance);
  }
}

/// Makes the calls that nothing has accounted for, with only the module's globals known.
void Surveyor::try_leftovers(const Node& code, Source& source) {
  const Budget::Deeper deeper(py_.budget);
  const auto mentions_loader = [&] { return py_.lookahead.mentions_loader(*run_->module, code.text()); };
  if (deeper.too_deep() || (!code.is(Syntax::call) && accounted_.contains(&code))) return;
  if (code.is_definition() && mentions_loader()) try_leftovers(source.definition(code), source);
  if (code.is(Syntax::call) && !mentions_loader()) return;
  if (code.is(Syntax::call) && !accounted_.contains(&code)) {
    py_.budget.refuel(Budget::steps_a_survey);
    run_->frame->offset = code.offset;
    Operations operations = py_.recorder.trial([&] { py_.expressions.evaluate(code); });
    name_flags(operations, code.text());
    py_.recorder.add_later(*run_->module, std::move(operations));
    if (run_->fuel <= 0) py_.budget.give_up(code.text(), true);
  }
  for (const Node& child : code.children()) try_leftovers(child, source);
}

/// Calls functions with unknown arguments: all of the user's, and those of an installed module that lead to a load.
void Surveyor::survey(ModuleState& module) {
  Operations unused;
  py_.registry.in_module(module, unused, [&] {
    run_->surveying = true;
    // A function that is surveyed adds those that it defines.
    std::size_t surveyed = 0;
    for (std::size_t index = 0; index < module.definitions.size(); ++index) {  // NOLINT(modernize-loop-convert)
      const Value definition = module.definitions[index];
      if (definition.is(Type::class_object)) {
        survey_class(definition.as<Class>());
      } else if (module.is_own || py_.lookahead.leads_to_load(definition)) {
        survey_function(definition.as<Function>(), Value::unbound());
        ++surveyed;
      }
      if (surveyed <= Budget::most_surveyed && run_->reserve > 0) continue;
      py_.budget.give_up("its functions", true);
      break;
    }
    if (py_.lookahead.has_loaders(module)) try_leftovers(module.scope->source->root(), *module.scope->source);
  });
  // A function that is told what to load adds nothing to what its callers do.
  for (auto& [function, place] : std::exchange(held_, {})) {
    std::vector<Unfollowed>& places = module.module.unfollowed;
    // Of the calls that a survey cuts short, one in each module is enough to tell.
    const auto is_same = [&place = place](const Unfollowed& known) {
      return known.kind == place.kind && known.may_be_global == place.may_be_global &&
             (known.text == place.text || place.kind == Unfollowed::Kind::budget);
    };
    if (!function->has_loaded && std::ranges::none_of(places, is_same)) places.push_back(std::move(place));
  }
  module.definitions = {};
  Recorder::settle_later(module);
}

}  // namespace linkclash::python
