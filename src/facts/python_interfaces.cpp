// One package's modules are compiled against the same headers, so the smallest that can tell is decoded for them all.
#include "linkclash/facts/python_interfaces.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/binary/bound_types.hpp"
#include "linkclash/binary/call_sites.hpp"
#include "linkclash/binary/python_module.hpp"
#include "linkclash/component/evidence.hpp"

namespace linkclash::facts {
namespace {

using environment::Package;
using loader::File;
using Files = std::vector<const File*>;

/// The files that something loads, that call `function` and that hold the text, smallest first.
Files files_with(const Context& context, Name function, std::string_view text) {
  Files files;
  for (const File* file : context.catalog.files()) {
    if (file->object->imports(function) && context.simulator.reach(*file) != process::Certainty::none)
      files.push_back(file);
  }
  std::vector<char> holds(files.size());
  parallel_for(files.size(),
               [&](std::size_t at) { holds[at] = component::has_constant(*files[at]->object, text) ? 1 : 0; });
  Files found;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (holds[at] != 0) found.push_back(files[at]);
  }
  std::ranges::stable_sort(found, {}, [](const File* file) { return file->object->content().size(); });
  return found;
}

/// 0 when no header states it.
std::uint64_t level_offered(const Context& context, const ruleset::Interface& interface, std::string_view folder) {
  std::uint64_t level = 0;
  for (const std::string& header : interface.level_headers) {
    const std::string path = join_path(folder, header);
    try {
      const Blob text = context.environment.tree->is_file(path) ? context.environment.tree->read(path) : Blob();
      const auto match = interface.level.find(text.data);
      if (match && !match->groups.empty()) std::from_chars(match->groups[0].begin(), match->groups[0].end(), level, 16);
    } catch (const Error&) {
      return 0;
    }
  }
  return level;
}

/// The level is the first number after the text of the complaint.
std::uint64_t level_needed(const ruleset::Interface& interface, const File& file) {
  for (const binary::CallSite& site : binary::calls_given(*file.object, interface.level_text)) {
    for (std::size_t index = 1; index < site.arguments.size(); ++index) {
      if (contains(site.arguments.at(index - 1).text, interface.level_text))
        return site.arguments.at(index).number.value_or(0);
    }
  }
  return 0;
}

/// The extension module that is `module`, or else those of its package that it loads.
Files holders_of(const Context& context, const python::Module& module) {
  if (module.kind == python::Module::Kind::extension) {
    const File* file = context.catalog.at(module.path);
    return file != nullptr ? Files{file} : Files();
  }
  Files files;
  const Package* package = context.environment.owner(module.path);
  for (const File* file : context.catalog.files()) {
    if (file->package == package && binary::is_module(*file->object, file->path)) files.push_back(file);
  }
  std::ranges::stable_sort(files, std::greater(), [](const File* file) { return file->object->content().size(); });
  return files;
}

std::optional<std::uint32_t> size_of_type(const Context& context, const python::Module& module,
                                          const std::string& type) {
  return context.memo.of(type, [&]() -> std::optional<std::uint32_t> {
    for (const File* file : holders_of(context, module)) {
      if (const auto size = binary::instance_size(*file->object, type)) return size;
    }
    return std::nullopt;
  });
}

constexpr std::string_view size_complaint = "size changed, may indicate binary incompatibility";

/// Cython calls __Pyx_ImportType(module, "module", "Class", size, ...), which fails when the type is smaller.
void compare_sizes(const Context& context, const File& file, std::vector<RefusedModule>& refused) {
  for (const binary::CallSite& site : binary::calls_of_user_of(*file.object, size_complaint)) {
    const auto& [handle, module_name, class_name, size, alignment, strictness] = site.arguments;
    if (module_name.text.empty() || class_name.text.empty() || !size.number) continue;
    const std::string_view top = split(module_name.text, '.').front();
    const python::Module& module = context.modules->find(top);
    const Package* provider = context.environment.owner(module.path);
    if (provider == nullptr || provider == file.package || context.environment.is_standard(module.path)) continue;
    const std::string type = concat(module_name.text, '.', class_name.text);
    const auto actual = size_of_type(context, context.modules->find(module_name.text), type);
    if (!actual || *actual >= *size.number) continue;
    refused.push_back({&file, provider, concat("another release of ", provider->name),
                       concat(file.label, " expects ", type, " to have ", *size.number, " bytes, and it has ", *actual),
                       concat("\"ValueError: ", type, ' ', size_complaint, '"')});
    return;
  }
}

/// The other packages that a module's set-up imports.
std::vector<const Package*> providers_of(const Context& context, const File& file) {
  const auto& modules = context.memo.once([&] {
    std::unordered_map<std::string_view, const python::Module*> by_path;
    for (const python::Module* module : context.modules->analysed()) by_path.emplace(module->path, module);
    return by_path;
  });
  std::vector<const Package*> providers;
  const auto module = modules.find(file.path);
  if (module == modules.end()) return providers;
  for (const python::Operation& operation : module->second->at_import) {
    const Package* owner = operation.module != nullptr ? context.environment.owner(operation.module->path) : nullptr;
    if (owner != nullptr && owner != file.package) add_once(providers, owner);
  }
  return providers;
}

}  // namespace

std::vector<RefusedModule> refused_by_interface(const Context& context, const ruleset::Interface& interface) {
  const auto is_provider = [&](const Package& package) {
    return normal_package_name(package.name).starts_with(interface.module);
  };
  if (context.modules == nullptr || std::ranges::none_of(context.environment.packages, is_provider)) return {};
  const python::Module& module = context.modules->find(interface.module);
  const Package* provider = context.environment.owner(module.path);
  if (provider == nullptr) return {};
  const bool is_new = context.modules->find(interface.provider).kind == python::Module::Kind::extension;
  const std::uint64_t offered = level_offered(context, interface, dir_name(module.path));
  std::vector<RefusedModule> refused;
  std::vector<const Package*> decoded;
  for (const File* file : files_with(context, Name("PyCapsule_GetPointer"), interface.used)) {
    if (file->package == provider) continue;
    if (is_new && !component::has_constant(*file->object, interface.current)) {
      refused.push_back({file, provider, interface.name,
                         concat(file->label, " never names ", interface.current, ", as every later build does"),
                         interface.effect});
    } else if (offered != 0 && !has(decoded, file->package)) {
      const std::uint64_t needed = level_needed(interface, *file);
      if (needed != 0 && file->package != nullptr) decoded.push_back(file->package);
      if (needed <= offered) continue;
      refused.push_back(
          {file, provider, concat("a later release of ", provider->name),
           concat(file->label, " needs level 0x", hex(needed), " of the C API, which is at 0x", hex(offered)),
           concat("\"module compiled against API version 0x", hex(needed), '"')});
    }
  }
  return refused;
}

std::vector<RefusedModule> refused_by_size(const Context& context) {
  std::vector<RefusedModule> refused;
  if (context.modules == nullptr) return refused;
  std::set<std::pair<const Package*, const Package*>> decoded;
  for (const File* file : files_with(context, Name("PyCode_NewEmpty"), size_complaint)) {
    bool has_new_provider = false;
    for (const Package* provider : providers_of(context, *file))
      has_new_provider =
          decoded.emplace(file->package, provider).second || file->package == nullptr || has_new_provider;
    if (has_new_provider) compare_sizes(context, *file, refused);
  }
  return refused;
}

}  // namespace linkclash::facts
