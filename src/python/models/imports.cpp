// importlib, sys.modules, package resources and metadata, and the helpers that packages import lazily with.
#include "linkclash/base/path.hpp"
#include "models.hpp"

namespace linkclash::python {
namespace {

ModuleState* module_in(const Value& value) {
  return value.is(Type::module) || value.is(Type::lazy_module) ? &value.as<ModuleState>() : nullptr;
}

std::string requested_name(const Call& call) {
  return call.at(0, "name").is(Type::text) ? absolute_name(call.at(0, "name").text(), call.at(1, "package").text())
                                           : "";
}

/// What the functions of an installed module import is not recorded, known or not.
Value unknown_import(Analyser& py, const Call& call) {
  if (py.run().module->stage != ModuleState::Stage::done || py.run().module->is_own)
    py.recorder.unfollowed(Unfollowed::Kind::import, call.spelling);
  return {};
}

Value import_module(Analyser& py, const Call& call) {
  const std::string name = requested_name(call);
  if (name.empty() || call.at(0, "name").guessed()) unknown_import(py, call);
  return name.empty() ? Value() : py.imports.import_module(name);
}

Value import_or_skip(Analyser& py, const Call& call) {
  return import_module(py, {{call.at(0, "modname")}, {}, false, call.spelling});
}

Value dunder_import(Analyser& py, const Call& call) {
  const Value level = call.at(4, "level");
  if (!call.at(0, "name").is(Type::text) || level.is(Type::unknown) || level.number() > 16)
    return unknown_import(py, call);
  const std::string dots(static_cast<std::size_t>(std::max<std::int64_t>(level.number(), 0)), '.');
  const std::string name = absolute_name(concat(dots, call.at(0, "name").text()),
                                         py.scope().module->scope->variables->get("__package__").text());
  if (name.empty()) return {};
  const Value module = py.imports.import_module(name);
  const Value wanted = call.at(3, "fromlist");
  if (!truth_of(wanted).value)
    return dots.empty() && py.run().raised.empty() ? py.imports.value_of(py.registry.resolve(top_name(name))) : module;
  for (const Value& item : py.operators.items_of(wanted).items) {
    if (item.is(Type::text) && py.registry.resolve(concat(name, '.', item.text())).exists())
      py.imports.import_from(module, item.text());
  }
  return module;
}

Value loader_of(Analyser& py, ModuleState& module) {
  return py.heap.record(
      "Loader", {{"__module", Value(Type::lazy_module, &module)}, {"path", Value::literal(module.module.path)}});
}

Value find_loader(Analyser& py, const Call& call) {
  const std::string name = requested_name(call);
  if (name.empty()) return {};
  ModuleState& module = py.registry.resolve(name);
  return module.exists() || module.is_provided ? loader_of(py, module) : Value::none();
}

Value find_spec(Analyser& py, const Call& call) {
  const std::string name = requested_name(call);
  if (name.empty()) return {};
  if (!parent_name(name).empty()) py.imports.import_module(parent_name(name));
  ModuleState& module = py.registry.resolve(name);
  return module.exists() || module.is_provided ? module_spec(py, module) : Value::none();
}

Value spec_at(Analyser& py, const Value& name, const Location& location) {
  if (!location.exists()) return Value::none();
  return module_spec(py, py.registry.module_at(name.is(Type::text) ? name.text() : top_name(base_name(location.path)),
                                               location, nullptr, &py.realm()));
}

Value spec_of_loader(Analyser& py, const Call& call) {
  ModuleState* module = module_in(field_of({{call.at(1, "loader")}}, "__module"));
  return module != nullptr ? module_spec(py, *module) : unknown_import(py, call);
}

Value spec_from_file(Analyser& py, const Call& call) {
  const std::string path(call.at(1, "location").or_else(call.named("path")).text());
  if (const Value loader = call.named("loader"); path.empty() && loader.is(Type::instance))
    return spec_of_loader(py, {{{}, loader}});
  if (!path.starts_with('/')) return unknown_import(py, call);
  if (!py.target().tree().is_file(path)) return {};
  Location location{path.ends_with(".py") ? Module::Kind::source : Module::Kind::extension, path};
  if (base_name(path) == "__init__.py") location.folders.emplace_back(dir_name(path));
  return spec_at(py, call.at(0, "name"), location);
}

Value spec_in_folders(Analyser& py, const Value& name, const Value& folders) {
  if (!name.is(Type::text) || !folders.is_sequence()) return {};
  std::vector<std::string> path;
  for (const Value& folder : folders.as<List>().items) {
    if (folder.text().starts_with('/')) path.emplace_back(folder.text());
  }
  return spec_at(py, name, py.target().finder.locate(path, leaf_name(name.text())));
}

/// The way of old SWIG wrappers. It gives the open file, the path and a description.
Value find_with_imp(Analyser& py, const Call& call) {
  const Value spec = spec_in_folders(py, call.at(0), call.at(1).or_else(py.registry.search_path()));
  if (spec.is(Type::none)) py.exceptions.raise("ImportError");
  return py.heap.list({py.heap.record("File"), field_of({{spec}}, "origin"), {}}, Type::tuple);
}

/// Creating an extension module opens its file, and running one's source waits for exec_module.
Value module_from_spec(Analyser& py, const Call& call) {
  const Value module = field_of(call, "__module");
  if (module_in(module) != nullptr && module_in(module)->module.kind == Module::Kind::extension)
    return py.imports.import_module(*module_in(module));
  return module;
}

Value load_module(Analyser& py, const Call& call) {
  ModuleState* module = module_in(field_of(call, "__module"));
  return module != nullptr ? py.imports.import_module(*module) : Value();
}

Value file_loader(Analyser& py, const Call& call) { return field_of({{spec_from_file(py, call)}}, "loader"); }

/// What is in sys.modules depends on the program, apart from the running module and its packages.
Value loaded_module(Analyser& py, const Value& name) {
  if (!name.is(Type::text)) return {};
  for (ModuleState* running : {py.scope().module, py.run().module}) {
    for (; running != nullptr; running = running->parent) {
      if (running->module.name == name.text()) return py.imports.value_of(*running);
    }
  }
  // While a package's own __init__ runs, only it can have imported its modules.
  const ModuleState& package = *py.run().module;
  if (package.parent != nullptr || !name.text().starts_with(concat(package.module.name, '.')))
    return Value::unbound().guessed_if(true);
  ModuleState& module = py.registry.resolve(name.text());
  return module.stage != ModuleState::Stage::found ? py.imports.value_of(module) : Value::unbound();
}

Value modules_item(Analyser& py, const Call& call) {
  const Value known = loaded_module(py, call.at(0));
  if (known.is_bound()) return known;
  // Code that catches the error expects to import the module itself; other code knows that it is there.
  if (py.exceptions.raise("KeyError")) return {};
  return py.imports.registered_module(call.at(0).text())
      .or_else(py.imports.value_of(py.registry.resolve(call.at(0).text())));
}

Value modules_get(Analyser& py, const Call& call) {
  const Value known = loaded_module(py, call.at(0));
  return known.or_else(call.at(1).or_else(Value::none()).guessed_if(known.guessed()));
}

Value modules_contains(Analyser& py, const Call& call) {
  const Value known = loaded_module(py, call.at(0));
  return known.is(Type::unknown) ? Value::guess(false) : Value::boolean(known.is_bound()).guessed_if(known.guessed());
}

/// An unbound value removes the module.
Value modules_set(Analyser& py, const Call& call) {
  if (!call.at(0).is(Type::text)) return {};
  if (call.at(1).is_bound()) {
    py.imports.register_module(call.at(0).text(), call.at(1));
  } else if (call.at(0).text() == py.realm().name && py.run().trials == 0) {
    py.realm().forgot_itself = true;
  }
  return call.at(1).or_else({});
}

Value modules_pop(Analyser& py, const Call& call) {
  const Value module = modules_get(py, call);
  modules_set(py, {{call.at(0)}});
  return module;
}

Value name_module(Analyser& py, const Call& call) {
  py.attributes.set_attribute(call.at(0), "__name__", call.at(1, "name"));
  return Value::none();
}

Value extend_path(Analyser& py, const Call& call) {
  std::vector<std::string> folders;
  for (const std::string& root : py.target().python().module_path) {
    const std::string folder = join_path(root, replace_all(call.at(1).text(), ".", "/"));
    if (call.at(1).is(Type::text) && py.target().tree().is_directory(folder)) folders.push_back(folder);
  }
  return py.operators.binary("+", call.at(0), py.heap.texts(folders));
}

Value iter_modules(Analyser& py, const Call& call) {
  std::vector<Value> found;
  const Finder& finder = py.target().finder;
  const List folders = py.operators.items_of(call.at(0, "path"));
  for (const Value& item : folders.items) {
    const std::string folder(item.text());
    if (!folder.starts_with('/')) continue;
    for (const auto& entry : finder.list(folder)) {
      const std::string_view stem = top_name(entry.name);
      const Location location = finder.locate({&folder, 1}, stem);
      if (stem == "__init__" || !location.exists() || location.kind == Module::Kind::namespace_package ||
          !py.budget.spend(4))
        continue;
      const Value name = py.heap.text(concat(call.at(1, "prefix").text(), stem));
      const Value items = py.heap.list({{}, name, Value::boolean(!location.folders.empty())}, Type::tuple);
      found.push_back(
          py.heap.record("Tuple", {{"__items__", items}, {"name", name}, {"ispkg", items.as<List>().items[2]}}));
    }
  }
  return py.heap.list(std::move(found), Type::list, folders.partial);
}

Value resource_path(Analyser& py, const Call& call) {
  const Value anchor = call.at(0).or_else(Value::literal(py.scope().module->module.name));
  ModuleState* module = module_in(anchor);
  if (anchor.is(Type::text)) py.imports.import_module(*(module = &py.registry.resolve(anchor.text())));
  if (module == nullptr || !module->exists()) return {};
  if (ModuleState& readers = py.registry.resolve("importlib.readers"); readers.exists())
    py.imports.import_module(readers);
  const Value folder = py.heap.path(module->folders.empty() ? dir_name(module->module.path) : module->folders[0]);
  return call.at(1).is_bound() ? py.operators.binary("/", folder, call.at(1)) : folder;
}

const environment::Package* find_package(Analyser& py, const Value& name) {
  const std::string wanted = normal_package_name(name.text());
  for (const environment::Package& package : py.target().environment.packages) {
    if (!package.is_system() && normal_package_name(package.name) == wanted) return &package;
  }
  if (name.is(Type::text)) py.exceptions.raise("PackageNotFoundError");
  return nullptr;
}

Value distribution(Analyser& py, const Call& call) {
  const environment::Package* package = find_package(py, call.at(0));
  if (package == nullptr) return {};
  Value folder;
  for (const auto& file : package->files) {
    // A package may bundle the metadata of others, further down.
    const std::string_view holder = dir_name(file.path);
    if (holder.ends_with(".dist-info") && (folder.is_vague() || holder.size() < folder.text().size()))
      folder = Value(Type::path, holder);
  }
  return py.heap.record(
      "Distribution",
      {{"name", Value::literal(package->name)}, {"version", Value::literal(package->version)}, {"_path", folder}});
}

/// The paths are absolute, which `locate` and `locate_file` then leave as they are.
Value distribution_files(Analyser& py, const Call& call) {
  const environment::Package* package =
      find_package(py, call.at(0).is(Type::text) ? call.at(0) : field_of(call, "name"));
  if (package == nullptr) return {};
  py.budget.refuel(std::ssize(package->files) * 20);
  std::vector<Value> files;
  for (const auto& file : package->files) files.emplace_back(Type::path, file.path);
  return py.heap.list(std::move(files));
}

Value locate_file(Analyser& py, const Call& call) {
  return py.operators.binary("/", py.attributes.attribute(field_of(call, "_path"), "parent"), call.at(1));
}

/// lazy_loader reads the names to attach from the imports of a .pyi file.
Value attach_stub(Analyser& py, const Call& call) {
  const Value stub =
      read_text_file(py, py.heap.text(concat(call.at(1).text(), call.at(1).text().ends_with('i') ? "" : "i")));
  const Value submodules = py.heap.list({});
  const Value attributes = py.heap.dict();
  for (const Node& statement : py.heap.parse("", stub.text()).root().children()) {
    if (!statement.is(Syntax::import_from) || !statement.text().starts_with('.')) continue;
    const Value module = Value::literal(statement.text().substr(1));
    const Value names =
        module.text().empty() ? submodules : attributes.as<Table>().get(module).or_else(py.heap.list({}));
    for (const Node& alias : statement.children()) names.as<List>().items.push_back(Value::literal(alias.text()));
    if (!module.text().empty()) attributes.as<Table>().set(module, names);
  }
  return py.calls.call_with(py.attributes.attribute(py.imports.import_module("lazy_loader"), "attach"),
                            {call.at(0), submodules, attributes});
}

constexpr NamedModel models[] = {
    {"importlib.import_module", import_module},
    {"builtins.__import__ importlib.__import__", dunder_import},
    {"pytest.importorskip", import_or_skip},
    {"importlib.util.find_spec", find_spec},
    {"importlib.find_loader pkgutil.find_loader pkgutil.get_loader", find_loader},
    {"Loader.get_filename", [](Analyser&, const Call& call) { return field_of(call, "path"); }},
    {"importlib.util.spec_from_file_location", spec_from_file},
    {"importlib.util.spec_from_loader importlib.machinery.ModuleSpec", spec_of_loader},
    {"runpy.run_module importlib.metadata.entry_points pkg_resources.iter_entry_points pkgutil.resolve_name "
     "pydoc.locate",
     unknown_import},
    {"importlib.util.module_from_spec", module_from_spec},
    {"importlib.util.LazyLoader", [](Analyser& py, const Call&) { return py.heap.record("LazyLoader"); }},
    {"importlib.machinery.ExtensionFileLoader importlib.machinery.SourceFileLoader", file_loader},
    {"importlib.machinery.EXTENSION_SUFFIXES",
     [](Analyser& py, const Call&) { return py.heap.texts(py.target().python().extension_suffixes); }, when_read},
    {"importlib.machinery.PathFinder.find_spec",
     [](Analyser& py, const Call& call) {
       return spec_in_folders(py, call.at(0), call.at(1, "path").or_else(py.registry.search_path()));
     }},
    {"importlib.machinery.FileFinder",
     [](Analyser& py, const Call& call) { return py.heap.record("FileFinder", {{"path", call.at(0)}}); }},
    {"FileFinder.find_spec",
     [](Analyser& py, const Call& call) {
       return spec_in_folders(py, call.at(1), py.heap.list({field_of(call, "path")}));
     }},
    {"Loader.exec_module Loader.load_module Loader.create_module", load_module},
    {"imp.load_dynamic imp.load_source",
     [](Analyser& py, const Call& call) { return load_module(py, {{spec_from_file(py, call)}}); }},
    {"imp.find_module", find_with_imp},
    {"imp.load_module",
     [](Analyser& py, const Call& call) {
       return load_module(py, {{spec_from_file(py, {{call.at(0), call.at(2)}})}});
     }},
    {"sys.modules.__getitem__", modules_item},
    {"sys.modules.get", modules_get},
    {"types.ModuleType.__init__", name_module},
    {"sys.modules.__contains__", modules_contains},
    {"sys.modules.__setitem__ sys.modules.setdefault", modules_set},
    {"sys.modules.pop", modules_pop},
    {"pkgutil.extend_path", extend_path},
    {"pkgutil.iter_modules", iter_modules},
    {"importlib.resources.files importlib.resources.path", resource_path},
    {"importlib.resources.as_file", first_argument},
    {"pkg_resources.resource_filename",
     [](Analyser& py, const Call& call) { return py.operators.to_text(resource_path(py, call)); }},
    {"importlib.metadata.distribution", distribution},
    {"importlib.metadata.version",
     [](Analyser& py, const Call& call) { return field_of({{distribution(py, call)}}, "version"); }},
    {"importlib.metadata.files", distribution_files},
    {"Distribution.files", distribution_files, when_read},
    {"Distribution.locate_file", locate_file},
    {"Distribution.read_text",
     [](Analyser& py, const Call& call) {
       return read_text_file(py, py.operators.binary("/", field_of(call, "_path"), call.at(1)));
     }},
    {"lazy_loader.attach_stub", attach_stub},
};

}  // namespace

std::span<const NamedModel> import_models() { return models; }

Value module_spec(Analyser& py, ModuleState& module) {
  const Value lazy(Type::lazy_module, &module);
  const std::string_view name = module.module.name;
  const bool has_file = module.exists() && module.module.kind != Module::Kind::namespace_package;
  return py.heap.record(
      "Spec", {{"__module", lazy},
               {"name", Value::literal(name)},
               {"parent", Value::literal(module.folders.empty() ? parent_name(name) : name)},
               {"origin", has_file ? Value::literal(module.module.path) : Value::none()},
               {"submodule_search_locations", module.folders.empty() ? Value::none() : py.heap.texts(module.folders)},
               {"loader", loader_of(py, module)}});
}

}  // namespace linkclash::python
