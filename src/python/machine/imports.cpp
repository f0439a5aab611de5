// The import statements, and whether an import raises.
#include <utility>

#include "../models/models.hpp"
#include "analyser.hpp"

namespace linkclash::python {

/// A survey of an installed package's functions does not start on other packages: that would analyse the whole
/// environment for the sake of imports that are not even recorded.
bool Imports::is_out_of_reach(const ModuleState& module) const {
  return run_ != nullptr && run_->surveying && !run_->module->is_own && module.realm != run_->module->realm;
}

Value Imports::value_of(ModuleState& module) { return module.replacement.or_else({Type::module, &module}); }

void Imports::register_module(std::string_view name, const Value& module) {
  if (run_->trials > 0 || run_->module->is_standard) return;
  if (name == run_->module->module.name) {
    // An object that nothing is known of stands in for the module, and most likely offers the same.
    run_->module->replacement = module.is_vague() ? Value::unbound() : module;
    run_->module->scope->variables->partial = true;
    py_.realm().forgot_itself = false;
  } else {
    registered_.insert_or_assign(std::string(name), module);
  }
}

Value Imports::registered_module(std::string_view name) const {
  const auto found = registered_.find(name);
  return found != registered_.end() ? found->second : Value::unbound();
}

void Imports::mark_failure(const Operations& nested) {
  ModuleState& module = *run_->module;
  if (run_->doubt > 0 || run_->trials > 0 || run_->frame->is_function || module.before_failing) return;
  module.before_failing = *run_->operations;
  module.before_failing->insert(module.before_failing->end(), nested.begin(), nested.end());
}

/// Whether a top-level module that is not found is surely not there when the package runs.
bool Imports::sees_every_module() {
  const auto& packages = target_.environment.packages;
  const List path = py_.realm().path.is_bound() ? py_.operators.items_of(py_.realm().path) : List();
  return !py_.realm().has_import_hook && !path.partial &&
         std::all_of(path.items.begin(), path.items.end(), std::mem_fn(&Value::is_pathlike)) &&
         std::all_of(packages.begin(), packages.end(), [](const auto& package) { return package.archive.empty(); });
}

/// Where nothing catches the error, analysis goes on as if the import had worked: the user may install what is
/// missing, and wheels are often audited without their requirements.
bool Imports::fails_to_import(ModuleState& module) {
  ModuleState* culprit = nullptr;
  for (ModuleState* each = &module; each != nullptr; each = each->parent) {
    const bool may_be_hooked = each->parent != nullptr && each->realm->has_import_hook && each->realm != &py_.realm();
    const bool is_absent =
        !each->exists() && !each->is_provided && !may_be_hooked && !registered_module(each->module.name).is_bound();
    if (is_absent || (each->before_failing && each->stage == ModuleState::Stage::done)) culprit = each;
  }
  if (culprit == nullptr) return false;
  Operations done;
  if (culprit->parent != nullptr && culprit->parent->exists()) {
    done.push_back(
        {.kind = Operation::Kind::import_module, .where = py_.recorder.here(), .module = &culprit->parent->module});
  }
  if (culprit->before_failing)
    done.insert(done.end(), culprit->before_failing->begin(), culprit->before_failing->end());
  if (py_.exceptions.raise("ModuleNotFoundError")) {
    py_.recorder.replay(done);
    return true;
  }
  if (culprit->exists() || (culprit->parent == nullptr && sees_every_module())) mark_failure(done);
  return false;
}

Value Imports::import_module(std::string_view name) { return import_module(py_.registry.resolve(name)); }

Value Imports::import_module(ModuleState& module) {
  if (!run_->raised.empty()) return {};
  if (!is_out_of_reach(module)) py_.registry.load(module);
  if (fails_to_import(module)) return {};
  ModuleState* nearest = &module;
  while (nearest != nullptr && !nearest->exists()) nearest = nearest->parent;
  if (nearest != nullptr && nearest != run_->module && nearest->stamp != run_->stamp && !is_out_of_reach(*nearest)) {
    nearest->stamp = run_->stamp;
    py_.recorder.emit({.kind = Operation::Kind::import_module, .module = &nearest->module});
  }
  return module.exists() ? value_of(module) : registered_module(module.module.name).or_else(value_of(module));
}

/// PEP 810: by the keyword, or by __lazy_modules__ for a statement outside of any function, class or `try`.
bool Imports::is_lazy(const Node& statement, std::string_view module) {
  if (statement.is_lazy) return true;
  if (target_.python().minor < 15 || py_.scope().outer != nullptr || !run_->guards.empty()) return false;
  const Value listed = py_.scope().variables->get("__lazy_modules__");
  return listed.is_sequence() && truth_of(py_.operators.compare("in", Value::literal(module), listed)).value;
}

/// The arguments are the module, and the member that is wanted or the name that is bound.
Value Imports::import_now(const Call& lazy) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep()) return {};
  reify(lazy.named("earlier"));
  const Value module = import_module(lazy.at(0).text());
  if (const Value member = lazy.named("member"); member.is_bound()) {
    // `lazy from . import part` binds the very name that would otherwise be looked up.
    ModuleState& child = py_.registry.resolve(concat(lazy.at(0).text(), '.', member.text()));
    return child.exists() ? import_module(child) : import_from(module, member.text());
  }
  return lazy.named("top").is_bound() ? value_of(py_.registry.resolve(lazy.named("top").text())) : module;
}

void Imports::name_skipped(const Node& code) {
  if (!code.has(Trait::imports) || code.is_definition() || code.is_lazy || !py_.budget.spend(1)) return;
  const auto name = [&](const std::string& module) {
    const Location& location = target_.finder.locate(module);
    if (!location.exists() || (location.kind != Module::Kind::extension && target_.finder.in_stdlib(location.path)))
      return;
    const std::uint32_t offset = std::exchange(run_->frame->offset, code.offset);
    py_.recorder.unfollowed(Unfollowed::Kind::import, module);
    run_->frame->offset = offset;
  };
  if (code.is(Syntax::import_from)) {
    name(absolute_name(code.text(), py_.expressions.lookup("__package__").text()));
  } else if (code.is(Syntax::import)) {
    for (const Node& alias : code.children()) name(std::string(alias.text()));
  } else if (code.is(Syntax::call)) {
    py_.recorder.unfollowed(Unfollowed::Kind::import, code.text());
  } else {
    const Budget::Deeper deeper(py_.budget);
    for (const Node& child : code.children()) {
      if (!deeper.too_deep()) name_skipped(child);
    }
  }
}

void Imports::execute_import(const Node& node) {
  for (const Node& alias : node.children()) {
    if (is_lazy(node, alias.text())) {
      const std::string_view bound = alias.size > 0 ? alias[0].text() : top_name(alias.text());
      Call lazy{{Value::literal(alias.text())}, {{"earlier", py_.scope().variables->get(bound)}}};
      if (alias.size == 0) lazy.keywords.push_back({"top", Value::literal(bound)});
      py_.expressions.set_variable(bound, py_.heap.bind({}, std::move(lazy), Type::lazy_import));
      continue;
    }
    const Value module = import_module(alias.text());
    if (!run_->raised.empty()) return;
    if (alias.size > 0) {
      py_.expressions.set_variable(alias[0].text(), module);
    } else {
      const std::string_view top = top_name(alias.text());
      py_.expressions.set_variable(top,
                                   top.size() == alias.text().size() ? module : value_of(py_.registry.resolve(top)));
    }
  }
}

Value Imports::import_from(const Value& module, std::string_view name) {
  ModuleState* package = module.is(Type::module) ? &module.as<ModuleState>() : nullptr;
  const bool is_defined =
      package != nullptr && package->scope != nullptr && package->scope->variables->get(name).is_bound();
  if (package != nullptr && !package->folders.empty() && !is_defined) {
    ModuleState& child =
        py_.registry.follow_alias(py_.registry.resolve_child(*package, concat(package->module.name, '.', name)));
    if (child.exists()) return import_module(child);
    if (const Value registered = registered_module(child.module.name); registered.is_bound()) return registered;
  }
  const Value found = py_.attributes.find_attribute(module, name);
  const bool is_package = package != nullptr && !package->folders.empty() && !package->is_standard;
  if (!found.is_bound() && (is_package || !found.guessed())) py_.exceptions.raise("ImportError");
  // Packages tell their optional parts by whether a module can be imported.
  if (is_package && !is_defined && (found.is(Type::unknown) || found.guessed())) py_.exceptions.doubt_success();
  return found.or_else({});
}

void Imports::execute_import_from(const Node& node) {
  const std::string name = absolute_name(node.text(), py_.expressions.lookup("__package__").text());
  if (!name.empty() && node.last().text() != "*" && is_lazy(node, name)) {
    for (const Node& alias : node.children()) {
      const Call lazy{{py_.heap.text(name)}, {{"member", Value::literal(alias.text())}}};
      py_.expressions.set_variable((alias.size > 0 ? alias[0] : alias).text(),
                                   py_.heap.bind({}, lazy, Type::lazy_import));
    }
    return;
  }
  ModuleState* source = name.empty() ? nullptr : &py_.registry.resolve(name);
  if (source == nullptr) py_.exceptions.raise("ImportError");
  const Value module = source != nullptr ? import_module(*source) : Value();
  for (const Node& alias : node.children()) {
    if (!run_->raised.empty()) return;
    if (alias.text() == "*") {
      import_all(module);
      continue;
    }
    Value value = import_from(module, alias.text());
    // An object that stands in for a package does not hide the package's submodules.
    if (value.is(Type::unknown) && source != nullptr && source->replacement.is_bound() && run_->raised.empty()) {
      value = import_from({Type::module, source}, alias.text());
    }
    if (run_->raised.empty()) py_.expressions.set_variable(alias.size > 0 ? alias[0].text() : alias.text(), value);
  }
}

void Imports::import_all(const Value& module) {
  Table& variables = py_.heap.change(*py_.scope().variables);
  ModuleState* source = module.is(Type::module) ? &module.as<ModuleState>() : nullptr;
  if (source != nullptr && source->is_modelled) add_once(py_.scope().module->starred, source->module.name);
  if (source == nullptr || source->is_standard || source->scope == nullptr) {
    variables.partial = true;
    return;
  }
  for (const std::string_view starred : source->starred) add_once(py_.scope().module->starred, starred);
  const Table& exported = *source->scope->variables;
  const Value listed = exported.get("__all__");
  const bool is_listed = listed.is_sequence() && !listed.as<List>().partial;
  if (!is_listed) {
    variables.partial = variables.partial || exported.partial || source->stage != ModuleState::Stage::done;
    for (const auto& [key, value] : exported.entries()) {
      if (!key.text().starts_with('_')) py_.heap.store(variables, key, value);
    }
  }
  if (!listed.is_sequence()) return;
  // A listed name may be a submodule, or a lazy attribute that imports one.
  for (const Value& name : std::vector(listed.as<List>().items)) {
    if (!name.is(Type::text)) {
      variables.partial = true;
      continue;
    }
    const Value value = exported.get(name);
    py_.heap.store(variables, name, value.is_bound() ? value : import_from(module, name.text()));
    run_->raised = {};
  }
}

}  // namespace linkclash::python
