#include <utility>

#include "../models/models.hpp"
#include "../syntax/scanner.hpp"
#include "analyser.hpp"

namespace linkclash::python {
namespace {

bool mentions_any(std::string_view text, std::span<const std::string> names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return mentions_word(text, name); });
}

/// The code of a function, lambda or class. A lambda's node has no text, so this is the rest of its line.
std::string_view text_of(const Node& node, const Namespace& scope) {
  if (node.is_definition() || scope.source == nullptr) return node.text();
  constexpr std::size_t longest_lambda = 400;
  const std::string_view rest = scope.source->text().substr(node.offset, longest_lambda);
  return rest.substr(0, rest.find('\n'));
}

/// Empty for anything but a function or class of `module`.
std::string_view own_code(const ModuleState& module, const Value& value) {
  if (value.is(Type::function) && value.as<Function>().scope->module == &module)
    return text_of(*value.as<Function>().node, *value.as<Function>().scope);
  return value.is(Type::class_object) && value.as<Class>().scope->module == &module ? value.as<Class>().node->text()
                                                                                    : "";
}

bool spells_loader(const ModuleState& module) {
  return module.scope != nullptr && module.scope->source != nullptr && module.scope->source->may_name_loader();
}

/// Only a module that opens libraries itself offers its functions to others. Further out, nearly all of a large
/// package leads to a load, and the callers no longer say which library is meant.
bool is_in_sight(const ModuleState& module, const Value& value) {
  const ModuleState* home = &module;
  if (value.is(Type::function)) home = value.as<Function>().scope->module;
  if (value.is(Type::class_object)) home = value.as<Class>().scope->module;
  if (value.is(Type::instance) && value.as<Instance>().type != nullptr) home = value.as<Instance>().type->scope->module;
  if (value.is(Type::module)) home = &value.as<ModuleState>();
  return home == &module || spells_loader(*home);
}

bool runs_unnamed(std::string_view method, bool on_instance) {
  if (on_instance)
    return method == "__getattr__" || method == "__call__" || method == "__getitem__" || method == "__enter__";
  return method == "__init__" || method == "__new__" || method == "__post_init__" || method == "__init_subclass__" ||
         method == "__enter__";
}

}  // namespace

bool Lookahead::leads_to_load(const Value& callable) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep()) return false;
  switch (callable.type()) {
    case Type::function: {
      const auto& function = callable.as<Function>();
      return function.leads_to_load || function.node->has(Trait::loads) ||
             mentions_loader(*function.scope->module, text_of(*function.node, *function.scope));
    }
    case Type::class_object:
      return std::ranges::any_of(loading_methods(callable.as<Class>()),
                                 [](std::string_view method) { return runs_unnamed(method, false); });
    case Type::method:
      return leads_to_load(callable.as<Method>().function);
    case Type::external:
      return traits_of_calling(callable.text()) == Trait::loads && find_function(callable.text()) != nullptr &&
             callable.text() != "os.fork";
    default:
      return false;
  }
}

bool Lookahead::leads_to_load(const Node& code) {
  if (code.has(Trait::loads)) return true;
  if (!code.has(Trait::calls)) return false;
  return run_->frame->leads_to_load || (has_loaders(*py_.scope().module) && calls_loader(code));
}

bool Lookahead::calls_loader(const Node& code) {
  const Budget::Deeper deeper(py_.budget);
  if (code.is(Syntax::call)) return mentions_loader(*py_.scope().module, code.text());
  return !deeper.too_deep() && std::ranges::any_of(code.children(), [&](const Node& child) {
    return child.has(Trait::calls) && calls_loader(child);
  });
}

bool Lookahead::mentions_loader(ModuleState& module, std::string_view text) {
  return mentions_any(text, names_in(module).names);
}

bool Lookahead::mentions_global() {
  for (const Frame* frame = run_->frame; frame != nullptr; frame = frame->caller) {
    const Source* source = frame->scope->source;
    if (source != nullptr && source->may_name_loader() && mentions_word(source->text(), "RTLD_GLOBAL")) return true;
  }
  return false;
}

std::vector<std::string_view> Lookahead::loading_methods(Class& type) {
  std::vector<std::string_view> found;
  if (!type.node->has(Trait::loads) && !mentions_loader(*type.scope->module, type.node->text())) return found;
  py_.attributes.build_class(type);
  std::vector<Table::Entry> others;
  const auto add = [&](const Table::Entry& method) {
    method.value.as<Function>().leads_to_load = true;
    found.push_back(method.key.text());
  };
  for (const Table::Entry& member : type.attributes->entries()) {
    if (!member.value.is(Type::function)) continue;
    if (leads_to_load(member.value)) {
      add(member);
    } else {
      others.push_back(member);
    }
  }
  for (std::size_t next = 0; next < std::min(found.size(), Budget::most_loader_names); ++next) {
    if (found[next].starts_with("__") && found[next].ends_with("__")) continue;
    const std::string called = concat('.', found[next]);
    std::erase_if(others, [&](const Table::Entry& method) {
      const std::string_view text = method.value.as<Function>().node->text();
      const bool calls = mentions_word(text, concat("self", called)) || mentions_word(text, concat("cls", called));
      if (calls) add(method);
      return calls;
    });
  }
  return found;
}

/// How code spells the ways to a load that the global `name` offers.
std::vector<std::string> Lookahead::names_for(std::string_view name, const Value& value) {
  std::vector<std::string> names;
  const bool is_instance = value.is(Type::instance) && value.as<Instance>().type != nullptr;
  if (value.is(Type::module)) {
    const LoaderNames& inner = names_in(value.as<ModuleState>());
    for (const std::string& member : std::span(inner.names).subspan(inner.spelt)) {
      // Further down are the other packages that it imports.
      if (std::ranges::count(member, '.') < 2) names.push_back(concat(name, '.', member));
    }
  } else if (is_instance || value.is(Type::class_object)) {
    for (const std::string_view method : loading_methods(is_instance ? *value.as<Instance>().type : value.as<Class>()))
      add_once(names, runs_unnamed(method, is_instance) ? std::string(name) : concat(name, '.', method));
  } else if (leads_to_load(value)) {
    names.emplace_back(name);
  }
  return names;
}

const LoaderNames& Lookahead::names_in(ModuleState& module) {
  LoaderNames& known = module.loaders;
  if (module.is_standard || module.scope == nullptr || module.scope->source == nullptr || known.is_updating)
    return known;
  const Table& globals = *module.scope->variables;
  const Budget::Deeper deeper(py_.budget);
  if ((known.has_begun && known.globals_seen >= globals.size()) || deeper.too_deep()) return known;
  known.is_updating = true;
  const Source& source = *module.scope->source;
  if (!std::exchange(known.has_begun, true) && source.may_name_loader()) {
    for (const std::string_view word : loading_words) {
      if (mentions_word(source.text(), word)) known.names.emplace_back(word);
    }
    known.spelt = known.names.size();
  }
  const auto consider = [&](const Table::Entry& global) {
    if (!is_in_sight(module, global.value)) return false;
    const std::vector<std::string> names = names_for(global.key.text(), global.value);
    for (const std::string& name : names) {
      const bool is_of_use = !global.value.is(Type::module) || mentions_word(source.text(), name);
      if (is_of_use && !name.empty() && known.names.size() < Budget::most_loader_names) known.names.push_back(name);
    }
    return !names.empty();
  };
  std::size_t first_new = known.names.size();
  for (; known.globals_seen < globals.size(); ++known.globals_seen) {
    const Table::Entry global = globals.at(known.globals_seen);
    if (!consider(global) && !own_code(module, global.value).empty()) known.undecided.push_back(global);
  }
  // A function may call one that is defined after it.
  for (; first_new < known.names.size(); ++first_new) {
    const std::string name = known.names[first_new];
    std::erase_if(known.undecided, [&](const Table::Entry& global) {
      return mentions_word(own_code(module, global.value), name) && consider(global);
    });
  }
  known.is_updating = false;
  return known;
}

}  // namespace linkclash::python
