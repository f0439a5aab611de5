#include "linkclash/audit/subject.hpp"

#include "linkclash/base/parallel.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/buildtree/staging.hpp"
#include "linkclash/check/symbol_versions.hpp"
#include "linkclash/python/startup.hpp"
#include "user_files.hpp"

namespace linkclash::audit {

namespace {

environment::Environment after_startup(environment::Environment target, binary::Reader reader) {
  if (!target.python) return target;
  const Platform platform = loader::complete_platform(target);
  return python::follow_startup(std::move(target), platform, reader);
}

}  // namespace

struct Subject::State {
  State(environment::Environment target, const Options& given, const ruleset::RuleSet& rule_set, binary::Reader reader)
      : environment(after_startup(std::move(target), reader)),
        options(given),
        rules(rule_set),
        platform(loader::complete_platform(environment)),
        objects(environment.tree, platform.arch, reader),
        build(buildtree::read_build_tree(environment)) {
    buildtree::forget_staged_copies(environment, build, objects);
  }

  environment::Environment environment;
  const Options& options;
  const ruleset::RuleSet& rules;
  Platform platform;
  binary::ObjectCache objects;
  buildtree::BuildTree build;
  std::optional<loader::Catalog> catalog;
  std::optional<component::Components> components;
  std::optional<python::Modules> modules;
  std::optional<process::Simulator> simulator;
  std::optional<std::vector<component::Holding>> holdings;
  std::optional<check::Context> context;
  std::optional<check::Checker> checker;
};

Subject::Subject(environment::Environment environment, const Options& options, const ruleset::RuleSet& rules,
                 binary::Reader reader)
    : state_(std::make_unique<State>(std::move(environment), options, rules, reader)) {}

Subject::~Subject() = default;

const environment::Environment& Subject::environment() const { return state_->environment; }

const loader::Catalog& Subject::catalog() {
  State& state = *state_;
  if (state.catalog) return *state.catalog;
  const StageTimer timer("read headers");
  return state.catalog.emplace(state.environment, state.platform, state.objects, state.options.provided);
}

const component::Components& Subject::components() {
  return state_->components ? *state_->components : state_->components.emplace(state_->rules);
}

process::Simulator& Subject::simulator() {
  State& state = *state_;
  if (state.simulator) return *state.simulator;
  if (state.environment.python) {
    state.modules.emplace(state.environment, state.platform, state.objects, state.rules.module_hints);
  }
  return state.simulator.emplace(catalog(), state.modules ? &*state.modules : nullptr, state.rules);
}

const check::Context& Subject::context() {
  State& state = *state_;
  if (state.context) return *state.context;
  process::Simulator& processes = simulator();
  const loader::Catalog& binaries = catalog();
  const component::Components& libraries = components();
  // Python is analysed mostly on one thread, so the others read the binaries meanwhile.
  parallel_for(2, [&](std::size_t half) {
    if (half == 0) {
      const StageTimer timer("analyse Python");
      processes.analyse_modules();
      return;
    }
    const StageTimer timer("read symbols and signatures");
    holdings();
    std::ignore = binaries.definers(Name());
  });
  return state.context.emplace(check::Context{state.environment, state.rules, state.objects, state.build, libraries,
                                              binaries, state.modules ? &*state.modules : nullptr, processes,
                                              holdings()});
}

check::Checker& Subject::checker() { return state_->checker ? *state_->checker : state_->checker.emplace(context()); }

std::vector<const process::Entry*> Subject::scripts() {
  std::vector<const process::Entry*> entries;
  for (const std::string& path : user_files(state_->options)) entries.push_back(&simulator().script(path));
  return entries;
}

Summary Subject::summary() {
  const environment::Environment& target = state_->environment;
  const Platform& platform = state_->platform;
  std::vector<std::string> parts;
  if (target.python && target.python->minor > 0) {
    parts.push_back(concat("Python ", target.python->major, '.', target.python->minor));
  }
  if (platform.loader != LoaderKind::unknown) {
    const std::string_view system = platform.loader == LoaderKind::dyld ? "macOS" : to_string(platform.loader);
    parts.emplace_back(trim(concat(system, ' ', platform.version)));
  }
  if (platform.arch != Arch::unknown) parts.emplace_back(to_string(platform.arch));
  if (const auto needed = check::wheel_requirements(context()); !needed.empty()) {
    parts.push_back(concat("wheels need ", in_words(needed, needed.size())));
  }
  const auto own = std::ranges::count_if(target.packages, [](const auto& package) { return !package.is_system(); });
  return {target.name, join(parts, ", "), static_cast<std::size_t>(own), target.binaries.size()};
}

const std::vector<component::Holding>& Subject::holdings() {
  State& state = *state_;
  if (state.holdings) return *state.holdings;
  std::vector<const binary::Object*> objects;
  for (const loader::File* file : catalog().files()) objects.push_back(file->object);
  constexpr std::size_t few_files = 32;
  const bool is_shallow = state.environment.python && objects.size() > few_files;
  const auto depth = is_shallow ? component::Depth::exports : component::Depth::symbol_tables;
  return state.holdings.emplace(component::take_inventory(objects, components(), state.build, depth));
}

std::vector<Component> Subject::inventory() {
  std::vector<Component> found;
  for (const component::Holding& holding : holdings()) {
    for (const component::Holder& holder : holding.holders) {
      const loader::File& file = *catalog().files()[holder.file];
      found.push_back({holding.name, holder.version, holder.is_static, holder.exported, file.display,
                       file.package != nullptr ? file.package->name : ""});
    }
  }
  return found;
}

}  // namespace linkclash::audit
