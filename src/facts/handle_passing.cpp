#include "linkclash/facts/handle_passing.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/component/evidence.hpp"
#include "linkclash/facts/owners.hpp"
#include "linkclash/python/cython_table.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

/// C strings such as "int (xmlNode *, const xmlChar *)".
void add_signatures(std::string_view data, const std::vector<std::string>& handles, std::set<std::string>& found) {
  constexpr std::size_t longest = 1000;
  for (const std::string& handle : handles) {
    for (std::size_t at = data.find(handle); at != std::string_view::npos; at = data.find(handle, at + 1)) {
      const std::size_t reach = std::min(at, longest);
      const std::string_view around = data.substr(at - reach, reach + longest);
      const std::size_t start = around.rfind('\0', reach) + 1;
      const std::string_view text = around.substr(start, around.find('\0', reach) - start);
      if (text.ends_with(')') && (contains(text, " (") || contains(text, "*("))) found.emplace(text);
    }
  }
}

std::set<std::string> signatures_in(const binary::Object& object, const std::vector<std::string>& handles) {
  std::set<std::string> found;
  for (const std::string_view data : object.constant_data()) {
    add_signatures(data, handles, found);
    if (contains(data, "cython_runtime")) add_signatures(python::expanded_cython_table(data), handles, found);
  }
  return found;
}

bool imports_c_api(const File& importer, const File& exporter) {
  const std::string name = join_path(dir_name(exporter.label), stable_file_name(exporter.label));
  return component::has_constant(*importer.object, "__pyx_capi__") &&
         component::has_constant(*importer.object, concat(replace_all(name, "/", "."), '\0'));
}

/// Those that embed or need the library; none when they all belong to one package.
std::vector<const File*> modules_with(const Context& context, const ruleset::Library& library) {
  const auto is_library = [&](const binary::Need& need) {
    return matches_any(library.files, stable_file_name(need.name));
  };
  std::vector<const File*> modules;
  for (const File* file : context.catalog.files()) {
    const binary::Object& object = *file->object;
    if (context.components.copy_of(library, object) == nullptr &&
        std::ranges::none_of(object.header().needs, is_library))
      continue;
    if (object.imports(Name("PyCapsule_GetPointer")) || object.imports(Name("PyCapsule_New"))) modules.push_back(file);
  }
  if (std::ranges::all_of(modules, [&](const File* file) { return same_owner(*file, *modules.front()); })) return {};
  return modules;
}

bool find_copy(const Context& context, const ruleset::Library& library, HandleUser& user) {
  const loader::LinkMap map = loader::load_alone(context.catalog, *user.module);
  const loader::Index root = map.index_of(*user.module);
  if (root == loader::none) return false;
  for (const loader::Index index : map.closure(root)) {
    const File& file = *map[index].file;
    const component::Copy* copy = file.object != nullptr ? context.components.copy_of(library, *file.object) : nullptr;
    if (copy == nullptr) continue;
    user.holder = &file;
    user.version = copy->version;
    return true;
  }
  return false;
}

}  // namespace

std::vector<HandleUser> handle_users(const Context& context, const ruleset::Library& library) {
  std::vector<HandleUser> users;
  for (const File* module : modules_with(context, library)) {
    HandleUser user{.module = module, .signatures = signatures_in(*module->object, library.handles)};
    for (const std::string& capsule : library.capsules) {
      if (component::has_constant(*module->object, concat(capsule, '\0'))) user.capsules.push_back(capsule);
    }
    if (user.signatures.empty() && user.capsules.empty()) continue;
    if (context.simulator.reach(*module) != process::Certainty::none && find_copy(context, library, user))
      users.push_back(std::move(user));
  }
  return users;
}

std::string bridge(const HandleUser& one, const HandleUser& other) {
  for (const std::string& capsule : one.capsules) {
    if (has(other.capsules, capsule)) return concat("objects named ", capsule);
  }
  for (const std::string& signature : one.signatures) {
    if (!other.signatures.contains(signature)) continue;
    if (!imports_c_api(*one.module, *other.module) && !imports_c_api(*other.module, *one.module)) break;
    return concat("a Cython C API, with functions such as ", signature);
  }
  return {};
}

}  // namespace linkclash::facts
