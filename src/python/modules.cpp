#include "linkclash/python/modules.hpp"

#include <deque>
#include <map>
#include <set>

#include "absent_imports.hpp"
#include "entries.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "notebook.hpp"
#include "path_sieve.hpp"

namespace linkclash::python {
namespace {

/// pytest looks for conftest.py no higher than the folder of its configuration.
bool is_project_root(const source::Tree& tree, std::string_view folder) {
  static constexpr std::string_view markers[] = {"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml",
                                                 "tox.ini",    "setup.cfg",   "setup.py",    ".git"};
  return std::any_of(std::begin(markers), std::end(markers), [&](std::string_view name) {
    return tree.status(join_path(folder, name)).kind != source::FileKind::missing;
  });
}

/// A script, and then the user's own modules that it may import.
std::vector<const Module*> own_modules(const Module& script, const std::deque<ModuleState>& modules) {
  std::vector<const Module*> own = {&script};
  const auto follow = [&](const Operation& operation) {
    for (const Module* module = operation.module; module != nullptr; module = module->parent) {
      if (modules[module->id].is_own) add_once(own, module);
    }
  };
  for (std::size_t index = 0; index < own.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows.
    const Module& module = *own[index];
    for_each_operation(module.at_import, follow);
    for_each_operation(module.later, follow);
  }
  return own;
}

/// What the functions of the user's modules may do counts for each file that imports them.
void inherit_later(Module& script, std::span<const Module* const> imported) {
  const auto is_known = [&](const Operation& wanted) {
    return std::any_of(script.later.begin(), script.later.end(), [&](const Operation& known) {
      return known.kind == wanted.kind && known.where.file == wanted.where.file &&
             known.where.line == wanted.where.line && known.module == wanted.module && known.text == wanted.text;
    });
  };
  for (const Module* module : imported) {
    for (const Operation& operation : module->later) {
      if (!is_known(operation)) script.later.push_back(operation);
    }
  }
}

/// Wheels alone tell only the oldest Python that they run on.
bool may_be_standard(const environment::Interpreter& python, std::string_view name) {
  constexpr int any_later = 99;
  return python.stdlib.empty() && is_standard_module(name, any_later, false);
}

}  // namespace

bool is_test_file(std::string_view path) {
  return matches_pattern("test_*.py", base_name(path)) || path.ends_with("_test.py");
}

struct Modules::State {
  State(const environment::Environment& environment, const Platform& platform, const binary::ObjectCache& objects,
        std::span<const ruleset::ModuleHint> hints)
      : finder(environment, platform),
        files(environment, finder, objects),
        target{environment, platform, finder, files, {hints.begin(), hints.end()}},
        analyser(target) {}

  ModuleState& script(const std::string& path);
  void read_notebook(Program& program);
  void prepare_test(Program& program);
  void note_absent_imports(Source& source, const ModuleState& module, const ModuleState& script);

  Finder finder;
  Files files;
  Installation target;
  std::vector<PackageFiles> packages;  ///< In the order of Environment::packages.
  std::deque<Source> snippets;
  Analyser analyser;
  const Module* startup = nullptr;
  std::map<std::string, ModuleState*> scripts;
  std::vector<environment::Gap> gaps;
  std::set<const Source*> searched;  ///< For absent imports.
};

void Modules::State::read_notebook(Program& program) {
  try {
    for (Cell& cell : notebook_cells(target.tree().read(program.path).data)) {
      program.sources.push_back(&snippets.emplace_back(program.path, Blob::of(std::move(cell.code)), cell.first_line));
    }
  } catch (const Error& error) {
    program.sources.push_back(&snippets.emplace_back(program.path, Blob::of("")));
    snippets.back().refuse(error.what());
  }
}

/// As pytest's default import mode: the first folder above the file's package goes on sys.path, and each conftest.py
/// from the project's root down is imported first. The root is there too, as `python -m pytest` puts it.
void Modules::State::prepare_test(Program& program) {
  const source::Tree& tree = target.tree();
  std::string_view folder = dir_name(program.path);
  program.name = top_name(base_name(program.path));
  for (; folder.size() > 1 && tree.is_file(join_path(folder, "__init__.py")); folder = dir_name(folder)) {
    program.name = concat(base_name(folder), '.', program.name);
  }
  program.folders = {std::string(folder)};
  for (folder = dir_name(program.path); folder.size() > 1; folder = dir_name(folder)) {
    const std::string conftest = join_path(folder, "conftest.py");
    if (conftest != program.path && tree.is_file(conftest))
      program.prelude.insert(program.prelude.begin(), &script(conftest));
    if (is_project_root(tree, folder)) {
      add_once(program.folders, folder);
      break;
    }
  }
}

void Modules::State::note_absent_imports(Source& source, const ModuleState& module, const ModuleState& script) {
  if (!searched.insert(&source).second) return;
  std::vector<std::string> path = target.python().module_path;
  std::vector<Value> changed;
  bool is_path_known = true;
  for (const Value& folders : {script.realm->path, module.realm != script.realm ? module.realm->path : Value()}) {
    if (!folders.is_sequence()) continue;
    for (const Value& folder : folders.as<List>().items) {
      changed.push_back(folder);
      is_path_known =
          is_path_known && folder.is_pathlike() && (folder.text().empty() || folder.text().starts_with('/'));
    }
  }
  // The user's project is found from the working folder too, as by `python -m`.
  for (std::string_view folder = dir_name(script.module.path); folder.size() > 1; folder = dir_name(folder)) {
    if (!is_project_root(target.tree(), folder)) continue;
    add_once(path, folder);
    break;
  }
  PathSieve sieve;
  const auto is_present = [&](std::string_view name) {
    std::vector<std::string> folders = sieve.folders_for(finder, changed, name);
    folders.insert(folders.begin(), path.begin(), path.end());
    return finder.locate_top(folders, name).exists() || finder.is_built_in(name) ||
           may_be_standard(target.python(), name) || analyser.imports.registered_module(name).is_bound();
  };
  for (environment::Gap& gap : absent_imports(source, is_present)) {
    if (!is_path_known) gap.kind = environment::Gap::Kind::unfollowed;
    gap.fix = "Audit the environment that this code runs in, or name the module's folder with --python-path.";
    gaps.push_back(std::move(gap));
  }
}

ModuleState& Modules::State::script(const std::string& path) {
  if (const auto known = scripts.find(path); known != scripts.end()) return *known->second;
  Program program{.name = "__main__", .path = path, .folders = {std::string(dir_name(path))}, .is_own = true};
  if (is_test_file(path) || base_name(path) == "conftest.py") prepare_test(program);
  if (path.ends_with(".ipynb")) {
    read_notebook(program);
  } else {
    program.sources = {&files.source(path)};
  }
  ModuleState& module = analyser.analyse(program);
  const std::vector<const Module*> own = own_modules(module.module, analyser.modules());
  inherit_later(module.module, std::span(own).subspan(1));
  for (Source* source : program.sources) note_absent_imports(*source, module, module);
  for (const Module* imported : std::span(own).subspan(1)) {
    const environment::Package* owner = target.environment.owner(imported->path);
    if (imported->kind == Module::Kind::source &&
        (owner == nullptr || owner->manager == environment::Manager::checkout))
      note_absent_imports(files.source(imported->path), analyser.modules()[imported->id], module);
  }
  scripts.emplace(path, &module);
  return module;
}

Modules::Modules(const environment::Environment& environment, const Platform& platform,
                 const binary::ObjectCache& objects, std::span<const ruleset::ModuleHint> hints)
    : state_(std::make_unique<State>(environment, platform, objects, hints)) {}

Modules::~Modules() = default;

const Module& Modules::find(std::string_view name) { return state_->analyser.analyse(name).module; }

const Module& Modules::startup() {
  if (state_->startup != nullptr) return *state_->startup;
  const environment::Interpreter& python = state_->target.python();
  Program program{.name = "site", .path = python.executable, .imports = {"sitecustomize", "usercustomize"}};
  for (const environment::StartupLine& line : python.startup_lines) {
    if (line.is_known_hook) continue;
    program.sources.push_back(&state_->snippets.emplace_back(line.file, Blob::of(line.code), std::max(line.line, 1)));
  }
  state_->startup = &state_->analyser.analyse(program).module;
  return *state_->startup;
}

void Modules::read_ahead() {
  if (!state_->packages.empty()) return;
  const std::vector<environment::Package>& installed = state_->target.environment.packages;
  std::vector<PackageFiles>& packages = state_->packages;
  packages.resize(installed.size());
  parallel_for(installed.size(),
               [&](std::size_t index) { packages[index] = files_of(installed[index], state_->target); });
  std::vector<std::string> modules;
  std::vector<std::string_view> sources;
  for (const PackageFiles& files : packages) {
    for (const ModuleFile& source : files.sources) sources.push_back(source.path);
    if (!files.is_native()) continue;
    std::ranges::move(files.top_modules(state_->finder), std::back_inserter(modules));
    for (const ModuleFile& extension : files.extensions) modules.push_back(extension.name);
  }
  state_->files.read_ahead(std::move(modules));
  parallel_for(sources.size(), [&](std::size_t index) { state_->files.may_name_loader(sources[index]); });
}

std::vector<const Module*> Modules::entries(const environment::Package& package) {
  read_ahead();
  const auto index = static_cast<std::size_t>(&package - state_->target.environment.packages.data());
  return find_entries(state_->analyser, state_->packages.at(index));
}

const Module& Modules::script(std::string_view path) { return state_->script(std::string(path)).module; }

std::vector<environment::Gap> Modules::gaps() const {
  std::vector<environment::Gap> gaps = state_->finder.gaps();
  gaps.insert(gaps.end(), state_->gaps.begin(), state_->gaps.end());
  return gaps;
}

std::vector<const Module*> Modules::analysed() const {
  std::vector<const Module*> modules;
  for (const ModuleState& state : state_->analyser.modules()) modules.push_back(&state.module);
  return modules;
}

}  // namespace linkclash::python
