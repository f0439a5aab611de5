// Python takes the first match for a module's name: by the order of sys.path, then a package before a file, then by the
// order of the extension suffixes.
#include <map>

#include "linkclash/base/path.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/shadows.hpp"

namespace linkclash::check {
namespace {

using environment::Package;

/// A top-level module that holds native code, in one folder of sys.path.
struct NativeModule {
  std::string folder;
  std::string name;
  std::vector<std::string> binaries;
};

std::map<std::string, NativeModule> native_modules(const Context& context, const environment::Interpreter& python) {
  std::map<std::string, NativeModule> modules;
  for (const std::string& path : context.environment.binaries) {
    const std::string relative = context.environment.short_path(path);
    if (!path.ends_with(".so") || !path.ends_with("/" + relative) || context.environment.is_standard(path)) continue;
    const std::string folder = path.substr(0, path.size() - relative.size() - 1);
    const std::string top = relative.substr(0, relative.find('/'));
    const std::string name = top.substr(0, top.find('.'));
    const bool is_importable = top == relative ? has(python.extension_suffixes, top.substr(name.size())) : top == name;
    if (!is_importable || !has(python.module_path, folder)) continue;
    modules.try_emplace(join_path(folder, top), NativeModule{folder, name}).first->second.binaries.push_back(path);
  }
  return modules;
}

/// The file that `import name` would run from one folder, or empty.
std::string entry_in(const Context& context, const environment::Interpreter& python, std::string_view folder,
                     const std::string& name) {
  std::vector<std::string> suffixes = python.extension_suffixes;
  suffixes.emplace_back(".py");
  for (const std::string& stem : {name + "/__init__", name}) {
    for (const std::string& suffix : suffixes) {
      std::string path = join_path(folder, stem + suffix);
      if (context.environment.tree->is_file(path)) return path;
    }
  }
  return {};
}

std::string first_entry(const Context& context, const environment::Interpreter& python, const std::string& name) {
  for (const std::string& folder : python.module_path) {
    if (std::string path = entry_in(context, python, folder, name); !path.empty()) return path;
  }
  return {};
}

std::string provider(const Context& context, const std::string& path) {
  const Package* package = context.environment.owner(path);
  if (package != nullptr) return facts::name_and_version(*package);
  return context.environment.is_standard(path) ? "the standard library" : "no package";
}

Hazard start(const Context& context, Conflict conflict, const std::string& cause, const std::string& winner,
             const std::string& loser) {
  Hazard hazard("shadowed-module", conflict, Reach::on_use, cause);
  for (const std::string& path : {winner, loser}) {
    hazard.files.push_back(context.environment.tree->display(path));
    if (const Package* package = context.environment.owner(path)) hazard.blame(*package);
  }
  hazard.detail("imported", concat(hazard.files[0], ", from ", provider(context, winner)));
  hazard.detail("hidden", concat(hazard.files[1], ", from ", provider(context, loser)));
  return hazard;
}

Hazard report_build(const Context& context, const facts::HiddenBuild& build) {
  const std::string& loser = context.environment.owner(build.loser)->name;
  Hazard hazard = start(context, build.mismatched ? Conflict::proven : Conflict::indicated,
                        "build:" + normal_package_name(loser), build.winner, build.loser);
  hazard.message =
      concat(context.environment.short_path(build.winner), " hides ", loser, "'s own ", base_name(build.loser));
  hazard.effect = concat("Python tries the more specific suffix first, so ", loser,
                         " runs an extension module that is not its own");
  hazard.fix = concat("Remove the package or the leftover file that is imported, and reinstall ", loser, '.');
  return hazard;
}

/// Whether the module that wins holds binaries too.
bool has_native_code(const Context& context, const std::string& entry) {
  if (!entry.ends_with("/__init__.py")) return !entry.ends_with(".py");
  return std::ranges::any_of(context.environment.binaries,
                             [&](const std::string& path) { return is_within(path, dir_name(entry)); });
}

Hazard report_module(const Context& context, const NativeModule& module, const std::string& first) {
  const Package* winner = context.environment.owner(first);
  const Package* loser = context.environment.owner(module.binaries.front());
  const bool is_checkout = winner != nullptr && winner->manager == environment::Manager::checkout;
  const bool is_override =
      winner != nullptr && loser != nullptr &&
      (normal_package_name(winner->name) == normal_package_name(loser->name) || loser->is_system());
  const bool is_deliberate =
      is_checkout ? has_native_code(context, first) : is_override || context.environment.is_standard(first);
  Hazard hazard = start(context, is_deliberate ? Conflict::none : Conflict::indicated, "module:" + module.name, first,
                        module.binaries.front());
  hazard.message = concat("import ", module.name, " gives the module from ", provider(context, first),
                          ", and hides the one from ", provider(context, module.binaries.front()));
  hazard.effect = has_native_code(context, first)
                      ? "the hidden module's binaries are never imported"
                      : "the module that is found has no extension modules, so importing one of them fails";
  return hazard;
}

void audit(const Context& context, Hazards& hazards) {
  const std::optional<environment::Interpreter>& python = context.environment.python;
  if (!python) return;
  for (const facts::HiddenBuild& build : facts::hidden_builds(context.environment)) {
    const Package* winner = context.environment.owner(build.winner);
    const Package* loser = context.environment.owner(build.loser);
    // One package may ship both on purpose, and packages that overlap are overwritten-file's to report.
    if (loser == nullptr || winner == loser ||
        (winner != nullptr && facts::overlap(context.environment, *winner, *loser)))
      continue;
    hazards.push_back(report_build(context, build));
  }
  for (const auto& [path, module] : native_modules(context, *python)) {
    const std::string own = entry_in(context, *python, module.folder, module.name);
    if (own.empty()) continue;  // Namespace packages merge.
    const std::string first = first_entry(context, *python, module.name);
    const bool is_hidden = first != own || (own.ends_with("/__init__.py") && !is_within(path, dir_name(own)));
    if (is_hidden && context.environment.owner(first) != context.environment.owner(module.binaries.front())) {
      hazards.push_back(report_module(context, module, first));
    }
  }
}

}  // namespace

extern const Check shadowed_module = {.audit = audit};

}  // namespace linkclash::check
