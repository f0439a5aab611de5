#include "models.hpp"

#include <unordered_map>

namespace linkclash::python {
namespace {

using Members = std::unordered_map<std::string_view, const NamedModel*>;

const std::unordered_map<std::string_view, Members>& registry() {
  static const auto owners = [] {
    std::unordered_map<std::string_view, Members> all;
    for (const auto models :
         {builtin_models(), text_models(), container_models(), path_models(), system_models(), import_models(),
          site_models(), native_models(), windows_models(), pattern_models(), callback_models(), data_models()}) {
      for (const NamedModel& model : models) {
        for (const std::string_view name : split(model.names, ' ')) all[parent_name(name)][leaf_name(name)] = &model;
      }
    }
    return all;
  }();
  return owners;
}

const NamedModel* find_model(std::string_view owner, std::string_view name) {
  if (owner.empty()) return nullptr;
  const auto members = registry().find(canonical_module(owner));
  if (members == registry().end()) return nullptr;
  const auto found = members->second.find(name);
  return found != members->second.end() ? found->second : nullptr;
}

}  // namespace

Model find_function(std::string_view owner, std::string_view name) {
  const NamedModel* found = find_model(owner, name);
  return found != nullptr && found->use != when_read ? found->model : nullptr;
}

Model find_constant(std::string_view owner, std::string_view name) {
  const NamedModel* found = find_model(owner, name);
  return found != nullptr && found->use == when_read ? found->model : nullptr;
}

bool is_modelled(std::string_view owner, std::string_view name) { return find_model(owner, name) != nullptr; }

bool has_models(std::string_view module) { return registry().contains(canonical_module(module)); }

std::string_view canonical_module(std::string_view module) {
  if (module == "posixpath" || module == "ntpath") return "os.path";
  if (module == "posix") return "os";
  if (module == "importlib_resources") return "importlib.resources";
  if (module == "importlib_metadata") return "importlib.metadata";
  return module == "typing_extensions" ? "typing" : module;
}

Value field_of(const Call& call, std::string_view name) {
  return call.at(0).is(Type::instance) ? call.at(0).as<Instance>().attributes->get(name).or_else({}) : Value();
}

Value first_argument(Analyser& /*py*/, const Call& call) { return call.at(0).or_else({}); }

}  // namespace linkclash::python
