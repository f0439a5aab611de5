#include "entry_finder.hpp"

#include <set>
#include <unordered_set>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/python_module.hpp"
#include "linkclash/ruleset/regex.hpp"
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

/// The module that a package's top level insists on finding imported, as psycopg_binary does psycopg. Or empty.
std::string front_of(const Environment& environment, const python::Module& module) {
  static const ruleset::Regex guard(R"((?m)^if ["'](\w+)["'] not in sys\.modules:\s+raise\b)");
  const python::Module* top = &module;
  while (top->parent != nullptr) top = top->parent;
  if (top->kind != python::Module::Kind::source || top->is_unread || !top->path.ends_with(".py")) return {};
  const Blob text = environment.tree->read(top->path);
  const auto match = contains(text.data, " not in sys.modules") ? guard.find(text.data) : std::nullopt;
  return match ? std::string(match->groups.front()) : "";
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
  return header.kind == kind && loader::platform_mismatch(header, catalog.platform()).empty();
}

std::unordered_set<Name> needed_names(const loader::Catalog& catalog) {
  std::unordered_set<Name> names;
  for (const File* file : catalog.files()) {
    for (const binary::Need& need : file->object->header().needs) names.emplace(base_name(need.name));
  }
  return names;
}

/// The SONAMEs that more than one package ships.
std::unordered_set<Name> contested_names(const loader::Catalog& catalog) {
  std::unordered_map<Name, const environment::Package*> owners;
  std::unordered_set<Name> names;
  for (const File* file : catalog.files()) {
    const Name soname = file->object->header().soname;
    if (!soname.empty() && owners.emplace(soname, file->package).first->second != file->package) names.insert(soname);
  }
  return names;
}

}  // namespace

Entry entry_for(const File& file, Certainty reach) {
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
    const std::vector<const python::Module*> own = modules.entries(package);
    const std::string front = own.empty() ? "" : front_of(environment, *own.front());
    const bool has_front = !front.empty() && modules.find(front).kind == python::Module::Kind::source;
    if (has_front) add(modules.find(front), &package);
    const std::size_t first = entries.size();
    for (const python::Module* module : own) add(*module, &package);
    for (Entry& entry : std::span(entries).subspan(first)) entry.needs_front = has_front;
  }
  // The standard library's ways to the libraries that wheels bundle too.
  for (const char* name : {"zlib", "ssl", "hashlib", "sqlite3", "bz2", "lzma", "pyexpat"}) {
    const python::Module& module = modules.find(name);
    if (module.kind != python::Module::Kind::missing && environment.is_standard(module.path))
      add(module, environment.owner(module.path));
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
                         .reach = Certainty::possible,
                         .package = package,
                         .module = module,
                         .operation = &operation});
    }
  }
  return entries;
}

std::vector<Entry> native_later_entries(const loader::Catalog& catalog, const NativeLoads& native,
                                        std::span<const Process* const> processes, std::deque<Operation>& operations) {
  std::vector<Entry> entries;
  std::set<const binary::LibraryLoad*> seen;
  for (const Process* process : processes) {
    const Entry& way_in = *process->entries().front();
    for (loader::Index index = 0; way_in.kind == Entry::Kind::module && index < process->map().size(); ++index) {
      const File& file = process->file(index);
      for (const binary::LibraryLoad& load :
           file.package == way_in.package ? native.of(file) : std::span<const binary::LibraryLoad>()) {
        if (load.at_load || !load.flags.global || load.name.empty() || !seen.insert(&load).second) continue;
        const std::string request = request_of(catalog.environment(), file, load.name);
        if (request.empty() || loader::LinkMap(process->map()).open(request, load.flags, index).root == loader::none)
          continue;
        Entry& entry = entries.emplace_back(way_in);
        entry.kind = Entry::Kind::later;
        entry.reach = Certainty::possible;
        entry.operation = &operations.emplace_back(
            Operation{.kind = Operation::Kind::open_library, .text = request, .flags = load.flags});
        entry.file = &file;
        entry.is_guess = !binary::is_module(*file.object, file.path);
      }
    }
  }
  return entries;
}

OpenFlags plug_in_flags(const NativeLoads& native, std::span<const Process* const> processes) {
  std::optional<OpenFlags> common;
  for (const Process* process : processes) {
    const bool is_program = process->entries().front()->kind == Entry::Kind::program;
    for (loader::Index index = 0; is_program && index < process->map().size(); ++index) {
      for (const binary::LibraryLoad& load : native.of(process->file(index))) {
        if (!load.name.empty()) continue;
        const OpenFlags known = common.value_or(load.flags);
        common = {.global = known.global && load.flags.global,
                  .local = known.local && load.flags.local,
                  .deepbind = known.deepbind && load.flags.deepbind};
      }
    }
  }
  return common.value_or(OpenFlags());
}

std::vector<Entry> program_entries(const loader::Catalog& catalog) {
  std::vector<Entry> entries;
  if (catalog.environment().kind == environment::Kind::python) return entries;
  // Cargo links deps/app-HASH and hard-links it as app. The shorter name is the one that people know.
  std::vector<const File*> files(catalog.files().begin(), catalog.files().end());
  std::ranges::stable_sort(files, {}, [](const File* file) { return file->path.size(); });
  std::unordered_set<std::uint32_t> seen;
  std::erase_if(files, [&](const File* file) { return !seen.insert(file->identity).second; });
  std::ranges::sort(files, {}, &File::path);
  for (const File* file : files) {
    if (can_run(catalog, *file, ObjectKind::executable)) entries.push_back(entry_for(*file, Certainty::certain));
  }
  return entries;
}

std::vector<Entry> library_entries(const loader::Catalog& catalog, const NativeLoads& native, OpenFlags host_flags,
                                   const std::function<bool(const File&)>& is_reached,
                                   const std::function<bool(const environment::Package&)>& is_explained) {
  const std::unordered_set<Name> needed = needed_names(catalog);
  const std::unordered_set<Name> contested = contested_names(catalog);
  const auto reach_of = [&](const File& file) {
    const bool is_python = catalog.environment().kind == environment::Kind::python;
    // Native code may open it as a plug-in, and it would bring a library that another package has too.
    const bool is_contested = std::ranges::any_of(
        file.object->header().needs, [&](const binary::Need& need) { return contested.contains(need.name); });
    // What conda installs for other packages' sake is reached through those, or not at all.
    const bool is_for_callers =
        file.package == nullptr || (file.package->manager != environment::Manager::conda &&
                                    !file.package->is_system() && (is_contested || !is_explained(*file.package)));
    // A dispatcher, such as MKL's, is there to be opened.
    const auto dispatches = [](const ruleset::LibraryHint* hint) { return hint->global && !hint->only_if_asked; };
    if (is_for_callers && std::ranges::any_of(native.hints_for(file), dispatches)) return Certainty::certain;
    if (needed.contains(Name(base_name(file.object->header().soname))) || needed.contains(Name(base_name(file.path)))) {
      return Certainty::none;
    }
    if (!is_python) return Certainty::certain;
    return file.package != nullptr && is_for_callers && !binary::is_module(*file.object, file.path)
               ? Certainty::possible
               : Certainty::none;
  };

  std::vector<Entry> entries;
  for (const File* file : catalog.files()) {
    if (!can_run(catalog, *file, ObjectKind::shared) || is_reached(*file)) continue;
    const Certainty reach = reach_of(*file);
    if (reach == Certainty::none) continue;
    Entry& entry = entries.emplace_back(entry_for(*file, reach));
    if (!binary::is_module(*file->object, file->path)) entry.flags = entry.flags | host_flags;
  }
  return entries;
}

}  // namespace linkclash::process
