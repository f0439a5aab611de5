// Finding modules and running each of them once.
#include <utility>

#include "../models/models.hpp"
#include "analyser.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::python {
namespace {

std::vector<std::string> folders_in(const Value& sequence) {
  std::vector<std::string> folders;
  for (const Value& item : sequence.as<List>().items) {
    if (item.is_pathlike() && item.text().starts_with('/')) folders.push_back(normal_path(item.text()));
  }
  return folders;
}

Value search_folders(const ModuleState& package) {
  return package.scope != nullptr ? package.scope->variables->get("__path__") : Value::unbound();
}

}  // namespace

ModuleState& Registry::new_module(std::string_view name, const Location& location, ModuleState* parent, Realm* realm) {
  ModuleState& state = modules_.emplace_back();
  state.module = {.id = static_cast<std::uint32_t>(modules_.size() - 1),
                  .kind = location.kind,
                  .name = std::string(name),
                  .path = location.path,
                  .parent = parent != nullptr ? &parent->module : nullptr};
  state.folders = location.folders;
  state.parent = parent;
  state.realm = realm != nullptr ? realm : &realms_.emplace_back(Realm{std::string(top_name(name))});
  state.is_modelled = has_models(name);
  if (location.exists()) {
    state.is_standard = target_.finder.in_stdlib(location.path);
    state.is_own = !target_.finder.is_installed(location.path);
  } else if (parent == nullptr) {
    state.is_standard = state.is_provided = target_.finder.is_built_in(name);
  } else {
    // A plain module's submodules, such as os.path and six.moves, come from sys.modules or an import hook.
    state.is_standard = parent->is_standard;
    state.is_provided = parent->exists() ? parent->folders.empty() : parent->is_provided;
  }
  return state;
}

ModuleState& Registry::module_at(std::string_view name, const Location& location, ModuleState* parent, Realm* realm) {
  ModuleState*& known = modules_by_file_[{std::string(name), location.path}];
  if (known == nullptr) known = &new_module(name, location, parent, realm);
  return *known;
}

ModuleState& Registry::resolve_top(std::string_view name) {
  auto usual = top_modules_.find(name);
  if (usual == top_modules_.end()) {
    const Location location = target_.finder.locate_top(target_.python().module_path, name);
    usual = top_modules_.emplace(name, &module_at(name, location, nullptr, nullptr)).first;
  }
  ModuleState& module = *usual->second;
  if (run_ == nullptr || !py_.realm().path.is_sequence() || module.is_standard) return module;
  if (module.realm == &py_.realm() && !py_.realm().forgot_itself) return module;
  const std::vector<std::string> folders = sieve_.folders_for(target_.finder, py_.realm().path.as<List>().items, name);
  const Location location = target_.finder.locate_top(folders, name);
  return !location.exists() || location.path == module.module.path ? module
                                                                   : module_at(name, location, nullptr, &py_.realm());
}

ModuleState& Registry::resolve_child(ModuleState& parent, std::string_view name) {
  const auto known = parent.children.find(leaf_name(name));
  if (known != parent.children.end() && known->second->exists()) return *known->second;
  // The package's code may change where its modules are sought.
  if (!py_.imports.is_out_of_reach(parent)) load(parent);
  const Value changed = search_folders(parent);
  Location location;
  if (changed.is_sequence()) location = target_.finder.locate_child(folders_in(changed), name);
  if (!location.exists() && !parent.folders.empty()) location = target_.finder.locate_child(parent.folders, name);
  ModuleState*& child = parent.children[std::string(leaf_name(name))];
  if (location.exists()) child = &module_at(name, location, &parent, parent.realm);
  if (child == nullptr) child = &new_module(name, location, &parent, parent.realm);
  return *child;
}

/// A package may put another, or a proxy that has the other's __path__, in sys.modules under a name of its own.
ModuleState& Registry::follow_alias(ModuleState& module) {
  if (module.alias == nullptr && !module.exists() && run_ != nullptr) {
    const Value registered = py_.imports.registered_module(module.module.name);
    if (registered.is(Type::module)) module.alias = &registered.as<ModuleState>();
    const Value folders =
        registered.is(Type::instance) ? py_.attributes.find_attribute(registered, "__path__") : Value();
    if (folders.is_sequence() && !folders_in(folders).empty()) {
      const std::string file = join_path(folders_in(folders)[0], "__init__.py");
      const auto known = modules_by_file_.find({target_.finder.module_name(file), file});
      if (known != modules_by_file_.end()) module.alias = known->second;
    }
  }
  return module.alias != nullptr ? *module.alias : module;
}

ModuleState& Registry::resolve(std::string_view name) {
  name = name.substr(0, longest_module_name);
  std::size_t dot = name.find('.');
  ModuleState* module = &resolve_top(name.substr(0, dot));
  while (dot != std::string_view::npos) {
    dot = name.find('.', dot + 1);
    module = &follow_alias(resolve_child(*module, concat(module->module.name, '.', leaf_name(name.substr(0, dot)))));
  }
  return *module;
}

Value Registry::search_path() {
  if (!py_.realm().path.is_bound()) {
    py_.realm().path = py_.heap.texts(target_.python().module_path);
    // The first entry is the program's folder, which is not known.
    List& path = py_.realm().path.as<List>();
    path.items.insert(path.items.begin(), Value::literal(""));
    path.epoch = 0;
  }
  return py_.realm().path;
}

void Registry::in_module(ModuleState& module, Operations& operations, const std::function<void()>& work) {
  Run run{.module = &module,
          .operations = &operations,
          .stamp = py_.recorder.new_stamp(),
          .reserve = Budget::steps_a_module};
  Run* const outer = std::exchange(run_, &run);
  if (module.scope == nullptr) create_namespace(module);
  Frame frame{.scope = module.scope};
  run.frame = &frame;
  work();
  run_ = outer;
}

void Registry::create_namespace(ModuleState& module) {
  module.scope = &py_.heap.new_scope(nullptr);
  module.scope->captured = true;
  Table& globals = *module.scope->variables;
  const std::string_view name = module.module.name;
  globals.set("__name__", Value::literal(name));
  globals.set("__package__", Value::literal(module.folders.empty() ? parent_name(name) : name));
  if (module.module.kind != Module::Kind::namespace_package)
    globals.set("__file__", Value::literal(module.module.path));
  if (!module.folders.empty()) globals.set("__path__", py_.heap.texts(module.folders));
  globals.partial = module.module.kind == Module::Kind::extension;
}

void Registry::run_source(Source& source) {
  ModuleState& module = *run_->module;
  // Functions find their source through their scope, so each cell of a notebook has its own, with the same names.
  if (module.scope->source == nullptr) module.scope->source = &source;
  if (module.scope->source != &source)
    run_->frame->scope = &py_.heap.keep(Namespace{module.scope->variables, nullptr, &module, &source, {}, true});
  py_.statements.execute_block(source.root());
  if (!source.problem().empty()) module.scope->variables->partial = true;
  if (module.module.problem.empty()) module.module.problem = source.problem();
  module.module.is_unread = module.module.is_unread || source.is_unread();
}

void Registry::start_extension(const Module& module) {
  const ExtensionImports& imports = target_.files.extension_imports(module.name, module.path);
  for (const auto& [name, when] : imports.modules) {
    if (when == ExtensionImport::When::at_start) {
      py_.imports.import_module(name);
    } else if (when == ExtensionImport::When::unknown) {
      py_.recorder.unfollowed(Unfollowed::Kind::import, name);
    } else {
      ModuleState& attempted = resolve(name);
      load(attempted);
      if (attempted.before_failing) continue;
      py_.recorder.emit(
          {.kind = Operation::Kind::attempt, .body = {{.where = py_.recorder.here(), .module = &attempted.module}}});
    }
  }
  if (!imports.source.empty()) run_source(target_.files.source(imports.source));
}

void Registry::load(ModuleState& module) {
  if (module.stage != ModuleState::Stage::found || !module.exists()) return;
  if (module.parent != nullptr) load(*module.parent);
  if (module.stage != ModuleState::Stage::found) return;
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep_for_module()) {
    waiting_.push_back(&module);
    return;
  }
  module.stage = ModuleState::Stage::running;
  const Module& facts = module.module;
  target_.files.read_ahead({facts.name});
  in_module(module, module.module.at_import, [&] {
    if (facts.kind == Module::Kind::source) run_source(target_.files.source(facts.path));
    if (facts.kind == Module::Kind::extension) start_extension(facts);
    apply_hints(module);
  });
  module.module.at_import.shrink_to_fit();
  module.stage = ModuleState::Stage::done;
  unsurveyed_.push_back(&module);
}

void Registry::apply_hints(ModuleState& module) {
  const std::string_view folder = module.folders.empty() ? dir_name(module.module.path) : module.folders.front();
  for (const ruleset::ModuleHint& hint : target_.hints) {
    if (hint.module != module.module.name) continue;
    Operations* const usual = run_->operations;
    if (hint.later) run_->operations = &module.module.later;
    for (const std::string& name : hint.imports) {
      if (ModuleState& imported = resolve(name); imported.exists()) py_.imports.import_module(imported);
    }
    for (const std::string& pattern : hint.opens) {
      for (const std::string& file : expand_pattern(py_, normal_path(join_path(folder, pattern)))) {
        py_.recorder.emit({.kind = Operation::Kind::open_library, .text = file, .flags = {.global = hint.global}});
      }
    }
    for (const std::string& name : hint.names) {
      const Operation open{.kind = Operation::Kind::open_library,
                           .where = {Name(module.module.path), 1},
                           .text = name,
                           .value = hint.if_variable,
                           .flags = {.global = hint.global}};
      py_.recorder.emit({.kind = Operation::Kind::attempt, .body = {open}});
    }
    for (const std::string& pattern : hint.calls)
      py_.recorder.emit({.kind = Operation::Kind::call_library, .text = pattern});
    run_->operations = usual;
    py_.recorder.start_stretch();
  }
}

void Registry::finish() {
  while (!waiting_.empty() || !unsurveyed_.empty()) {
    auto& queue = waiting_.empty() ? unsurveyed_ : waiting_;
    ModuleState& module = *queue.front();
    queue.pop_front();
    if (&queue == &waiting_) {
      load(module);
    } else {
      py_.surveyor.survey(module);
    }
  }
}

ModuleState& Registry::analyse(std::string_view name) {
  ModuleState& module = resolve(name);
  load(module);
  finish();
  return module;
}

ModuleState& Registry::analyse(const Program& program) {
  ModuleState& module = new_module(program.name, {Module::Kind::source, program.path}, nullptr, nullptr);
  module.is_own = program.is_own;
  module.is_standard = false;
  module.stage = ModuleState::Stage::running;
  module.realm->name.clear();
  in_module(module, module.module.at_import, [&] {
    // What a conftest.py did to sys.path holds for the files after it.
    std::vector<std::string> folders = program.folders;
    for (ModuleState* earlier : program.prelude) {
      for (const std::string& folder : folders_in(earlier->realm->path)) add_once(folders, folder);
      py_.imports.import_module(*earlier);
    }
    auto& path = search_path().as<List>().items;
    const Value added = py_.heap.texts(folders);
    path.insert(path.begin(), added.as<List>().items.begin(), added.as<List>().items.end());
    if (!parent_name(program.name).empty()) py_.imports.import_module(parent_name(program.name));
    for (Source* source : program.sources) run_source(*source);
    run_->frame->scope = &py_.heap.keep(Namespace{module.scope->variables, nullptr, &module});
    for (const std::string& name : program.imports) py_.imports.import_module(name);
  });
  module.stage = ModuleState::Stage::done;
  unsurveyed_.push_back(&module);
  finish();
  return module;
}

}  // namespace linkclash::python
