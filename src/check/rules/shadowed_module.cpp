// Python takes the first match for a module's name: by the order of sys.path, then a package before a file, then by the
// order of the extension suffixes.
#include <map>

#include "../shadows.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/check/check.hpp"

namespace linkclash::check {
namespace {

using environment::Package;

/// A top-level module that holds native code, in one folder of sys.path.
struct NativeModule {
  std::string folder;
  std::string name;
  std::vector<std::string> binaries;
};

class ShadowedModule : public Check {
 public:
  using Check::Check;

  void audit(Drafts& drafts) override {
    const std::optional<environment::Interpreter>& python = environment().python;
    if (!python) return;
    for (const HiddenBuild& build : hidden_builds(environment())) {
      const Package* winner = environment().owner(build.winner);
      const Package* loser = environment().owner(build.loser);
      // One package may ship both on purpose, and packages that overlap are overwritten-file's to report.
      if (loser == nullptr || winner == loser || (winner != nullptr && overlap(environment(), *winner, *loser)))
        continue;
      drafts.push_back(report_build(build));
    }
    for (const auto& [path, module] : native_modules(*python)) {
      const std::string own = entry_in(*python, module.folder, module.name);
      if (own.empty()) continue;  // Namespace packages merge.
      const std::string first = first_entry(*python, module.name);
      const bool is_hidden = first != own || (own.ends_with("/__init__.py") && !is_within(path, dir_name(own)));
      if (is_hidden && environment().owner(first) != environment().owner(module.binaries.front())) {
        drafts.push_back(report_module(module, first));
      }
    }
  }

 private:
  [[nodiscard]] const environment::Environment& environment() const { return context().environment; }

  [[nodiscard]] std::map<std::string, NativeModule> native_modules(const environment::Interpreter& python) const {
    std::map<std::string, NativeModule> modules;
    for (const std::string& path : environment().binaries) {
      const std::string relative = environment().short_path(path);
      if (!path.ends_with(".so") || !path.ends_with("/" + relative) || environment().is_standard(path)) continue;
      const std::string folder = path.substr(0, path.size() - relative.size() - 1);
      const std::string top = relative.substr(0, relative.find('/'));
      const std::string name = top.substr(0, top.find('.'));
      const bool is_importable =
          top == relative ? has(python.extension_suffixes, top.substr(name.size())) : top == name;
      if (!is_importable || !has(python.module_path, folder)) continue;
      modules.try_emplace(join_path(folder, top), NativeModule{folder, name}).first->second.binaries.push_back(path);
    }
    return modules;
  }

  /// The file that `import name` would run from one folder, or empty.
  [[nodiscard]] std::string entry_in(const environment::Interpreter& python, std::string_view folder,
                                     const std::string& name) const {
    std::vector<std::string> suffixes = python.extension_suffixes;
    suffixes.emplace_back(".py");
    for (const std::string& stem : {name + "/__init__", name}) {
      for (const std::string& suffix : suffixes) {
        std::string path = join_path(folder, stem + suffix);
        if (environment().tree->is_file(path)) return path;
      }
    }
    return {};
  }

  [[nodiscard]] std::string first_entry(const environment::Interpreter& python, const std::string& name) const {
    for (const std::string& folder : python.module_path) {
      if (std::string path = entry_in(python, folder, name); !path.empty()) return path;
    }
    return {};
  }

  [[nodiscard]] std::string provider(const std::string& path) const {
    const Package* package = environment().owner(path);
    if (package != nullptr) return name_and_version(*package);
    return environment().is_standard(path) ? "the standard library" : "no package";
  }

  [[nodiscard]] Draft start(Severity severity, const std::string& cause, const std::string& winner,
                            const std::string& loser) const {
    Draft draft("shadowed-module", severity, cause);
    for (const std::string& path : {winner, loser}) {
      draft.files.push_back(environment().tree->display(path));
      if (const Package* package = environment().owner(path)) draft.blame(*package);
    }
    draft.detail("imported", concat(draft.files[0], ", from ", provider(winner)));
    draft.detail("hidden", concat(draft.files[1], ", from ", provider(loser)));
    return draft;
  }

  [[nodiscard]] Draft report_build(const HiddenBuild& build) const {
    const std::string& loser = environment().owner(build.loser)->name;
    Draft draft = start(build.mismatched ? Severity::error : Severity::warning, "build:" + normal_package_name(loser),
                        build.winner, build.loser);
    draft.message = concat(environment().short_path(build.winner), " hides ", loser, "'s own ", base_name(build.loser));
    draft.effect = concat("Python tries the more specific suffix first, so ", loser,
                          " runs an extension module that is not its own");
    draft.fix = concat("Remove the package or the leftover file that is imported, and reinstall ", loser, '.');
    return draft;
  }

  /// Whether the module that wins holds binaries too.
  [[nodiscard]] bool has_native_code(const std::string& entry) const {
    if (!entry.ends_with("/__init__.py")) return !entry.ends_with(".py");
    return std::ranges::any_of(environment().binaries,
                               [&](const std::string& path) { return is_within(path, dir_name(entry)); });
  }

  [[nodiscard]] Draft report_module(const NativeModule& module, const std::string& first) const {
    const Package* winner = environment().owner(first);
    const Package* loser = environment().owner(module.binaries.front());
    const bool is_checkout = winner != nullptr && winner->manager == environment::Manager::checkout;
    const bool is_override =
        winner != nullptr && loser != nullptr &&
        (normal_package_name(winner->name) == normal_package_name(loser->name) || loser->is_system());
    const bool is_deliberate = is_checkout ? has_native_code(first) : is_override || environment().is_standard(first);
    Draft draft = start(is_deliberate ? Severity::note : Severity::warning, "module:" + module.name, first,
                        module.binaries.front());
    draft.message = concat("import ", module.name, " gives the module from ", provider(first),
                           ", and hides the one from ", provider(module.binaries.front()));
    draft.effect = has_native_code(first)
                       ? "the hidden module's binaries are never imported"
                       : "the module that is found has no extension modules, so importing one of them fails";
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> shadowed_module(const Context& context) { return std::make_unique<ShadowedModule>(context); }

}  // namespace linkclash::check
