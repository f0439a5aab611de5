#include "linkclash/process/simulator.hpp"

#include <deque>
#include <ranges>
#include <set>
#include <tuple>
#include <unordered_map>

#include "entry_finder.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::process {

using loader::File;

namespace {

/// Tells `torch` from the other top-level modules of its distribution. A wheel's libraries may be in NAME.libs.
bool is_in_folder_of(const Entry& entry, const File& file) {
  return std::string_view(entry.name).substr(0, entry.name.find('.')) ==
         std::string_view(file.label).substr(0, file.label.find_first_of("./"));
}

bool is_namesake(const Entry& entry) {
  return entry.package != nullptr && normal_package_name(entry.name) == normal_package_name(entry.package->name);
}

}  // namespace

struct Simulator::State {
  const loader::Catalog& catalog;
  python::Modules* modules;
  NativeLoads native;

  std::deque<Entry> storage;
  std::deque<python::Operation> native_operations;
  std::optional<std::vector<Entry>> of_modules;
  std::optional<std::vector<const Entry*>> entries;
  std::optional<Process> base;
  std::unordered_map<const Entry*, Process> loaded;
  std::unordered_map<const Entry*, Process> used;
  std::unordered_map<const File*, std::vector<const Entry*>> loaders;
  std::unordered_map<const File*, Certainty> reach;

  /// Records which files an entry gets to.
  void index(const Entry& entry, const Process& process) {
    const auto reached = [&](const File* file) { reach[file] = std::max(reach[file], entry.reach); };
    for (loader::Index at = 0; at < process.map().size(); ++at) {
      loaders[&process.file(at)].push_back(&entry);
      reached(&process.file(at));
    }
    for (const auto& opening : process.openings()) {
      if (opening->result.failures.empty() || !opening->result.failures.front().attempt) continue;
      const loader::LinkMap& attempt = *opening->result.failures.front().attempt;
      for (loader::Index at = opening->first_new; at < attempt.size(); ++at) reached(attempt[at].file);
    }
  }

  /// Puts first the entry that a user would most readily name.
  void rank_loaders() {
    for (auto& [file, candidates] : loaders) {
      const auto rank = [this, &file = *file](const Entry* entry) {
        const bool is_standard = entry->module != nullptr && catalog.environment().is_standard(entry->module->path);
        return std::tuple(entry->reach != Certainty::certain, entry->name.starts_with('_') || entry->needs_front,
                          entry->package != file.package, !is_standard, !is_namesake(*entry),
                          !is_in_folder_of(*entry, file), contains(entry->name, "._"), used.at(entry).map().size());
      };
      std::vector<std::pair<decltype(rank(nullptr)), const Entry*>> ranked;
      for (const Entry* entry : candidates) ranked.emplace_back(rank(entry), entry);
      std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
      std::ranges::copy(std::views::values(ranked), candidates.begin());
    }
  }

  /// The packages that load some native file of their own, and open none that analysis could not name.
  [[nodiscard]] std::set<const environment::Package*> explained_packages() const {
    std::set<const environment::Package*> packages;
    for (const auto& [file, candidates] : loaders) {
      const auto is_own = [owner = file->package](const Entry* entry) { return entry->package == owner; };
      if (std::ranges::any_of(candidates, is_own)) packages.insert(file->package);
    }
    for (const auto& [entry, process] : used) {
      for (const python::Operation* load : process.unresolved()) {
        packages.erase(catalog.environment().owner(load->where.file));
      }
    }
    return packages;
  }
};

Simulator::Simulator(const loader::Catalog& catalog, python::Modules* modules, const ruleset::RuleSet& rules)
    : state_(std::make_unique<State>(State{catalog, modules, NativeLoads(catalog, rules.library_hints)})) {}

Simulator::~Simulator() = default;

const NativeLoads& Simulator::native() const { return state_->native; }

void Simulator::analyse_modules() {
  if (state_->of_modules) return;
  state_->of_modules.emplace();
  if (state_->modules == nullptr) return;
  state_->modules->startup();
  state_->of_modules = module_entries(state_->catalog.environment(), *state_->modules);
}

std::span<const Entry* const> Simulator::entries() {
  State& state = *state_;
  if (state.entries) return *state.entries;
  analyse_modules();
  std::vector<const Entry*> found;
  const auto add = [&](const std::vector<Entry>& more) {
    for (const Entry& entry : more) {
      found.push_back(&state.storage.emplace_back(entry));
      state.index(*found.back(), alone(*found.back()));
    }
  };
  add(state.of_modules.value_or(std::vector<Entry>{}));
  if (state.modules != nullptr) add(later_entries(state.catalog.environment(), *state.modules));
  add(program_entries(state.catalog));
  std::vector<const Process*> processes;
  for (const Entry* entry : found) processes.push_back(&alone(*entry));
  add(native_later_entries(state.catalog, state.native, processes, state.native_operations));
  const std::set<const environment::Package*> explained = state.explained_packages();
  add(library_entries(
      state.catalog, state.native, plug_in_flags(state.native, processes),
      [&](const File& file) { return state.reach.contains(&file); },
      [&](const environment::Package& package) { return explained.contains(&package); }));
  state.rank_loaders();
  return state.entries.emplace(std::move(found));
}

const Entry& Simulator::entry_named(std::string_view name) {
  State& state = *state_;
  if (state.modules != nullptr && !contains(name, "/")) {
    const python::Module& module = state.modules->find(name);
    if (module.kind != python::Module::Kind::missing) {
      return state.storage.emplace_back(
          Entry{.name = module.name, .package = state.catalog.environment().owner(module.path), .module = &module});
    }
  }
  for (const File* file : state.catalog.files()) {
    if (file->path == name || file->display == name || file->path.ends_with(concat('/', name))) {
      return state.storage.emplace_back(entry_for(*file, Certainty::certain));
    }
  }
  fail(state.catalog.environment().name, " has no module or binary named ", name);
}

const Entry& Simulator::script(std::string_view path) {
  if (state_->modules == nullptr) fail(path, ": ", state_->catalog.environment().name, " has no Python to run it in");
  return state_->storage.emplace_back(
      Entry{.kind = Entry::Kind::script, .name = std::string(path), .module = &state_->modules->script(path)});
}

const Process& Simulator::base() {
  State& state = *state_;
  if (state.base) return *state.base;
  const auto& python = state.catalog.environment().python;
  const File* interpreter = python && !python->executable.empty() ? state.catalog.at(python->executable) : nullptr;
  Process& process = state.base.emplace(state.catalog, state.native, interpreter);
  if (state.modules != nullptr) process.run(state.modules->startup());
  return process;
}

Process Simulator::load(std::span<const Entry* const> order) {
  if (order.empty()) return base();
  const Entry& first = *order.front();
  auto start = state_->loaded.find(&first);
  if (start == state_->loaded.end()) {
    const bool is_program = first.kind == Entry::Kind::program;
    Process process = is_program ? Process(state_->catalog, state_->native, first.file, &first) : base();
    if (!is_program) process.enter(first);
    start = state_->loaded.emplace(&first, std::move(process)).first;
  }
  Process process = start->second;
  for (const Entry* entry : order.subspan(1)) process.enter(*entry);
  return process;
}

Process Simulator::run(std::span<const Entry* const> order) {
  Process process = load(order);
  process.use_libraries();
  return process;
}

const Process& Simulator::alone(const Entry& entry) {
  const Entry* const only = &entry;
  const auto found = state_->used.find(only);
  return found != state_->used.end() ? found->second : state_->used.emplace(only, run({&only, 1})).first->second;
}

std::span<const Entry* const> Simulator::entries_loading(const File& file) {
  entries();
  const auto found = state_->loaders.find(&file);
  return found != state_->loaders.end() ? found->second : std::span<const Entry* const>();
}

Certainty Simulator::reach(const File& file) {
  entries();
  const auto found = state_->reach.find(&file);
  return found != state_->reach.end() ? found->second : Certainty::none;
}

}  // namespace linkclash::process
