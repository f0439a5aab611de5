#include "entry_finder.hpp"

#include <set>
#include <unordered_set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "runner.hpp"

namespace linkclash::process {
namespace {

using binary::ObjectKind;
using environment::Environment;
using loader::File;
using python::Operation;

/// The module that an extension file is, or nothing when it is none.
std::string module_name(const environment::Interpreter& python, std::string_view path) {
  for (const std::string& folder : python.module_path) {
    if (!is_within(path, folder)) continue;
    const std::string_view relative = relative_to(path, folder);
    const std::size_t dot = relative.find('.');
    if (dot == std::string_view::npos || contains(relative.substr(0, dot), "-")) continue;
    if (has(python.extension_suffixes, relative.substr(dot))) return replace_all(relative.substr(0, dot), "/", ".");
  }
  return {};
}

bool is_extension_module(const File& file) {
  return file.object->defines(Name(concat("PyInit_", stable_file_name(file.path))));
}

bool changes_loads(const Operation& operation) {
  return operation.kind == Operation::Kind::open_library ||
         (operation.kind == Operation::Kind::set_flags && operation.flags.global) ||
         std::ranges::any_of(operation.body, changes_loads);
}

/// The same for two operations that do the same to a process.
std::string effect_of(const Operation& operation) {
  std::string effect =
      concat(operation.choice, ' ', operation.module != nullptr ? operation.module->name : operation.text,
             operation.flags.global ? " global\n" : "\n");
  for (const Operation& part : operation.body) effect += effect_of(part);
  return effect;
}

bool can_run(const loader::Catalog& catalog, const File& file, ObjectKind kind) {
  const binary::Header& header = file.object->header();
  const bool is_macho = header.format == binary::Format::macho;
  return header.kind == kind && header.arch == catalog.platform().arch &&
         is_macho == (catalog.platform().loader == LoaderKind::dyld);
}

std::unordered_set<Name> needed_names(const loader::Catalog& catalog) {
  std::unordered_set<Name> names;
  for (const File* file : catalog.files()) {
    for (const binary::Need& need : file->object->header().needs) names.emplace(base_name(need.name));
  }
  return names;
}

}  // namespace

Entry entry_for(const File& file, Reach reach) {
  const bool is_program = file.object->header().kind == ObjectKind::executable;
  return {.kind = is_program ? Entry::Kind::program : Entry::Kind::library,
          .name = std::string(base_name(file.path)),
          .reach = reach,
          .package = file.package,
          .file = &file,
          // Whoever opens it may supply functions that are not in sight.
          .flags = {.lazy = true}};
}

std::vector<Entry> module_entries(const Environment& environment, python::Modules& modules) {
  std::vector<Entry> entries;
  std::unordered_set<const python::Module*> seen;
  const auto add = [&](const python::Module& module, const environment::Package* package) {
    if (seen.insert(&module).second) entries.push_back({.name = module.name, .package = package, .module = &module});
  };
  for (const environment::Package& package : environment.packages) {
    for (const python::Module* module : modules.entries(package)) add(*module, &package);
  }
  for (const std::string& path : environment.binaries) {
    if (!environment.python || environment.owner(path) != nullptr || environment.is_standard(path)) continue;
    const std::string name = module_name(*environment.python, path);
    if (!name.empty() && !base_name(path).starts_with("lib")) add(modules.find(name), nullptr);
  }
  return entries;
}

std::vector<Entry> later_entries(const Environment& environment, const python::Modules& modules) {
  std::vector<const python::Module*> analysed = modules.analysed();
  std::erase_if(analysed, [](const python::Module* module) { return module->later.empty(); });
  std::ranges::sort(analysed, {}, &python::Module::name);

  std::vector<Entry> entries;
  std::set<std::pair<const environment::Package*, std::string>> seen;
  for (const python::Module* module : analysed) {
    const environment::Package* package = environment.owner(module->path);
    // The user's scripts are run with their later operations, and are no entries.
    const auto holds = [&](const std::string& folder) { return is_within(module->path, folder); };
    const bool is_installed = package != nullptr || std::ranges::any_of(environment.python->site_folders, holds);
    if (!is_installed || environment.is_standard(module->path)) continue;
    for (const Operation& operation : module->later) {
      if (!changes_loads(operation) || !seen.emplace(package, effect_of(operation)).second) continue;
      entries.push_back({.kind = Entry::Kind::later,
                         .name = module->name,
                         .reach = Reach::possible,
                         .package = package,
                         .module = module,
                         .operation = &operation});
    }
  }
  return entries;
}

std::vector<Entry> program_entries(const loader::Catalog& catalog) {
  std::vector<Entry> entries;
  if (catalog.environment().kind == environment::Kind::python) return entries;
  for (const File* file : catalog.files()) {
    if (can_run(catalog, *file, ObjectKind::executable)) entries.push_back(entry_for(*file, Reach::certain));
  }
  return entries;
}

std::vector<Entry> library_entries(const loader::Catalog& catalog, std::span<const ruleset::LibraryHint> hints,
                                   const std::function<bool(const File&)>& is_reached,
                                   const std::function<bool(const environment::Package&)>& is_explained) {
  const std::unordered_set<Name> needed = needed_names(catalog);
  const auto reach_of = [&](const File& file) {
    const bool is_python = catalog.environment().kind == environment::Kind::python;
    // What conda installs for other packages' sake is reached through those, or not at all.
    const bool is_for_callers = file.package == nullptr || (file.package->manager != environment::Manager::conda &&
                                                            !file.package->is_system() && !is_explained(*file.package));
    const bool has_hint = std::ranges::any_of(hints, [&](const auto& hint) { return is_about(hint, file); });
    if (has_hint && is_for_callers) return Reach::certain;
    if (needed.contains(Name(base_name(file.object->header().soname))) || needed.contains(Name(base_name(file.path)))) {
      return Reach::none;
    }
    if (!is_python) return Reach::certain;
    return file.package != nullptr && is_for_callers && !is_extension_module(file) ? Reach::possible : Reach::none;
  };

  std::vector<Entry> entries;
  for (const File* file : catalog.files()) {
    if (!can_run(catalog, *file, ObjectKind::shared) || is_reached(*file)) continue;
    if (const Reach reach = reach_of(*file); reach != Reach::none) entries.push_back(entry_for(*file, reach));
  }
  return entries;
}

}  // namespace linkclash::process
