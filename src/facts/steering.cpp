#include "linkclash/facts/steering.hpp"

#include <algorithm>
#include <map>

#include "linkclash/base/path.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/ruleset/regex.hpp"

namespace linkclash::facts {
namespace {

using loader::File;
using Settings = std::map<std::string, Setting>;

/// Only plain exports are read, whatever conditions they stand under.
Settings activation_settings(const environment::Environment& environment) {
  static const ruleset::Regex exported(R"re((?m)^\s*export (\w+)="?(?:\$\{?CONDA_PREFIX\}?)(/[^\s"$`]*))re");
  Settings settings;
  if (!environment.python) return settings;
  const std::string folder = join_path(environment.python->prefix, "etc/conda/activate.d");
  try {
    for (const source::DirectoryEntry& script : environment.tree->list(folder)) {
      const std::string path = join_path(folder, script.name);
      const Blob text = path.ends_with(".sh") ? environment.tree->read(path) : Blob();
      for (const ruleset::Match& match : exported.find_all(text.data))
        settings.try_emplace(std::string(match.groups[0]), concat(environment.python->prefix, match.groups[1]),
                             environment.short_path(path));
    }
  } catch (const Error&) {
    return settings;  // Activation cannot read it either.
  }
  return settings;
}

/// Some file in the folder, or in the first folder in it.
std::string sample_in(const source::Tree& tree, const std::string& folder, int depth) {
  for (const source::DirectoryEntry& entry : tree.list(folder)) {
    const std::string path = join_path(folder, entry.name);
    std::string found = tree.is_file(path) ? tree.real_path(path).value_or("")
                        : depth > 0        ? sample_in(tree, path, depth - 1)
                                           : "";
    if (!found.empty()) return found;
  }
  return {};
}

const File* copy_for(const Context& context, const ruleset::SteeringVariable& variable, const std::string& folder) {
  const std::vector<const File*>& copies = copies_steered_by(context, variable);
  const environment::Environment& environment = context.environment;
  const std::string real = environment.tree->real_path(folder).value_or(folder);
  if (variable.names_plug_ins) {
    for (const File* file : context.catalog.files()) {
      if (!is_within(file->path, real)) continue;
      const loader::LinkMap map = loader::load_alone(context.catalog, *file);
      const auto linked =
          std::ranges::find_if(copies, [&](const File* copy) { return map.index_of(*copy) != loader::none; });
      if (linked != copies.end()) return *linked;
    }
    return nullptr;
  }
  // Data belongs to the copy of the package that ships it, or else to the one that is installed nearest to it.
  const environment::Package* owner = environment.owner(sample_in(*environment.tree, real, 1));
  for (const environment::Package& package : environment.packages) {
    const auto is_beside = [&](const environment::PackageFile& file) { return dir_name(file.path) == dir_name(real); };
    if (owner == nullptr && package.manager == environment::Manager::pip &&
        std::ranges::any_of(package.files, is_beside))
      owner = &package;
  }
  const auto own = std::ranges::find_if(copies, [&](const File* copy) {
    const bool is_condas = copy->package != nullptr && copy->package->manager == environment::Manager::conda;
    return owner != nullptr && (copy->package == owner || (is_condas && owner->manager == environment::Manager::conda));
  });
  return own != copies.end() ? *own : nullptr;
}

const File* copy_served_by(const Context& context, const ruleset::SteeringVariable& variable,
                           const std::string& folder) {
  return context.memo.of(std::pair(&variable, folder), [&]() -> const File* {
    try {
      return folder.starts_with('/') ? copy_for(context, variable, folder) : nullptr;
    } catch (const Error&) {
      return nullptr;  // The walk has reported the folder.
    }
  });
}

/// The modules of a copy's package that assign the variable at their top level. Native code often finds the value.
const std::vector<const python::Module*>& assigners(const Context& context, const File& copy, const std::string& name) {
  return context.memo.of(std::pair(copy.package, name), [&] {
    const ruleset::Regex assignment(
        concat(R"((?m)^(?:if|try|else|elif)\b.*\n(?:(?:[ \t].*)?\n)*?\s+os\.environ\[["']\Q)", name, R"(\E["']\] = )"));
    std::vector<const python::Module*> found;
    for (const python::Module* module : context.modules->analysed()) {
      if (module->is_unread || !module->path.ends_with(".py") ||
          context.environment.owner(module->path) != copy.package)
        continue;
      const Blob text = context.environment.tree->read(module->path);
      if (contains(text.data, name) && assignment.find(text.data)) found.push_back(module);
    }
    std::ranges::sort(found, {}, &python::Module::name);
    return found;
  });
}

/// For a value that is computed at run time: the first package to assign the variable does so for its own copy.
Setting unknown_setting(const Context& context, const process::Process& process,
                        const ruleset::SteeringVariable& variable) {
  const std::vector<const File*>& copies = copies_steered_by(context, variable);
  for (loader::Index index = 0; context.modules != nullptr && index < process.map().size(); ++index) {
    const File& file = process.file(index);
    if (file.package == nullptr || !has(copies, &file)) continue;
    for (const python::Module* module : assigners(context, file, variable.name)) {
      if (process.has_imported(*module)) return {"", context.environment.short_path(module->path), &file};
    }
  }
  return {};
}

}  // namespace

Setting setting_of(const Context& context, const process::Process& process, const ruleset::SteeringVariable& variable) {
  const process::Variable* known = process.variable(variable.name);
  const Settings& activated = context.memo.once([&] { return activation_settings(context.environment); });
  Setting setting;
  // The activation script wins over Python code, which sets a variable only when it is unset.
  if (activated.contains(variable.name) && !context.environment.variables.contains(variable.name)) {
    setting = activated.at(variable.name);
  } else if (known != nullptr && !known->value.empty()) {
    setting = {known->value,
               known->where.file.empty() ? "the environment" : describe(context.environment, known->where)};
  } else {
    return unknown_setting(context, process, variable);
  }
  setting.served = copy_served_by(context, variable, std::string(split(setting.value, ':').front()));
  return setting;
}

const std::vector<const File*>& copies_steered_by(const Context& context, const ruleset::SteeringVariable& variable) {
  return context.memo.of(&variable, [&] {
    std::vector<const File*> copies;
    const auto holding = std::ranges::find(context.inventory, variable.library, &component::Holding::name);
    if (holding != context.inventory.end()) {
      for (const component::Holder& holder : holding->holders) copies.push_back(context.catalog.files()[holder.file]);
    }
    // The inventory lacks what only a search has found, such as the system's copy.
    const ruleset::Library* library = context.rules.find_library(variable.library);
    if (library == nullptr) return copies;
    for (const File* file : context.catalog.known()) {
      if (file->object != nullptr && matches_any(library->files, stable_file_name(file->path)) &&
          context.components.copy_of(*library, *file->object) != nullptr)
        add_once(copies, file);
    }
    return copies;
  });
}

}  // namespace linkclash::facts
