#include "linkclash/audit/subject.hpp"

#include "embedders.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/base/timings.hpp"
#include "linkclash/buildtree/staging.hpp"
#include "linkclash/facts/symbol_versions.hpp"
#include "linkclash/facts/unsigned_libraries.hpp"
#include "linkclash/python/startup.hpp"
#include "manifests.hpp"
#include "user_files.hpp"

namespace linkclash::audit {

namespace {

environment::Environment after_startup(environment::Environment target, binary::Reader reader) {
  if (!target.python || target.python->is_embedded) return target;
  const Platform platform = loader::complete_platform(target);
  return python::follow_startup(std::move(target), platform, reader);
}

buildtree::BuildTree read_build(environment::Environment& environment, const binary::ObjectCache& objects) {
  buildtree::BuildTree build = buildtree::read_build_tree(environment);
  buildtree::forget_staged_copies(environment, build, objects);
  return build;
}

std::vector<component::Holding> take_inventory(const Binaries& binaries, const component::Components& components) {
  std::vector<const binary::Object*> objects;
  for (const loader::File* file : binaries.catalog.files()) objects.push_back(file->object);
  // Symbol tables add only copies that export nothing, and those cannot clash.
  constexpr std::size_t few_files = 32;
  const bool is_shallow = binaries.environment.python && objects.size() > few_files;
  return component::take_inventory(objects, components, binaries.build,
                                   is_shallow ? component::Depth::exports : component::Depth::symbol_tables);
}

}  // namespace

Binaries::Binaries(environment::Environment opened, const Options& options, binary::Reader reader)
    : environment(after_startup(std::move(opened), reader)),
      platform(loader::complete_platform(environment)),
      objects(environment.tree, platform.arch, reader),
      build(read_build(environment, objects)),
      catalog(environment, platform, objects, options.provided) {}

Loads::Loads(const Binaries& binaries, const Options& options, const ruleset::RuleSet& rules)
    : components(rules),
      modules(binaries.environment.python ? std::make_unique<python::Modules>(binaries.environment, binaries.platform,
                                                                              binaries.objects, rules.module_hints)
                                          : nullptr),
      simulator(binaries.catalog, modules.get(), rules),
      rehearser(binaries.catalog),
      context{binaries.environment,
              rules,
              binaries.objects,
              binaries.build,
              components,
              binaries.catalog,
              loader::traits_of(binaries.platform),
              modules.get(),
              simulator,
              rehearser,
              inventory,
              memo} {
  if (modules) {
    const StageTimer timer("read Python");
    modules->read_ahead();
  }
  // Python is analysed on one thread, so the others read the binaries meanwhile.
  parallel_for(2, [&](std::size_t half) {
    const StageTimer timer(half == 0 ? "analyse Python" : "read symbols and signatures");
    if (half == 0) return simulator.analyse_modules();
    inventory = take_inventory(binaries, components);
    simulator.native().read_all();
    std::ignore = binaries.catalog.definers(Name());  // The first call reads every file's symbols.
  });
  for (const std::string& path : modules ? user_files(options) : std::vector<std::string>())
    scripts.push_back(&simulator.script(path));
  const StageTimer timer("simulate imports");
  simulator.entries();
}

void open_each(const Options& options, const ruleset::RuleSet& rules, binary::Reader reader,
               const manifest::Installation* installed,
               const std::function<void(std::unique_ptr<Subject>, bool is_last)>& take) {
  std::optional<StageTimer> timer(std::in_place, "open targets");
  std::vector<Target> targets = installed != nullptr ? find_installed(*installed, options) : find_all(options, rules);
  const std::size_t named = targets.size();
  Embedders embedders;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    timer.emplace("open targets");
    const Target target = std::move(targets[index]);
    environment::Environment opened = target.open();
    timer.emplace("read headers");
    auto subject = std::make_unique<Subject>(std::make_unique<Binaries>(std::move(opened), options, reader));
    subject->provenance = target.provenance;
    // Only now, since a .pth file that changes the path has the environment assembled again.
    std::ranges::move(omissions_of(target.provenance), std::back_inserter(subject->binaries->environment.gaps));
    if (named > 1 && index < named)
      embedders.note(*subject->binaries, [target, reader] { return after_startup(target.open(), reader); });
    if (index + 1 == named) {
      for (environment::Opener& open : embedders.pairs()) targets.push_back({std::move(open)});
    }
    timer.reset();
    take(std::move(subject), index + 1 == targets.size());
  }
}

Summary summary_of(const Subject& subject) {
  const environment::Environment& target = subject.environment();
  const Platform& platform = subject.binaries->platform;
  std::vector<std::string> parts;
  if (target.python && target.python->minor > 0) {
    parts.push_back(concat("Python ", target.python->major, '.', target.python->minor));
  }
  if (platform.loader != LoaderKind::unknown) {
    const std::string_view system = platform.loader == LoaderKind::dyld ? "macOS" : to_string(platform.loader);
    parts.emplace_back(trim(concat(system, ' ', platform.version)));
  }
  if (platform.arch != Arch::unknown) parts.emplace_back(to_string(platform.arch));
  if (const auto needed = facts::wheel_requirements(subject.context()); !needed.empty()) {
    parts.push_back(concat("wheels need ", in_words(needed, needed.size())));
  }
  const auto own = std::ranges::count_if(target.packages, [](const auto& package) { return !package.is_system(); });
  return {target.name, join(parts, ", "), static_cast<std::size_t>(own), target.binaries.size()};
}

std::vector<Component> components_of(const Subject& subject) {
  std::vector<Component> found;
  for (const component::Holding& holding : subject.loads->inventory) {
    for (const component::Holder& holder : holding.holders) {
      const loader::File& file = *subject.catalog().files()[holder.file];
      found.push_back({holding.name, holder.version, holder.is_static, holder.exported, file.display,
                       file.package != nullptr ? file.package->name : ""});
    }
  }
  for (Component& other : facts::unsigned_libraries(subject.context())) {
    const auto same = std::ranges::find_if(
        found, [&](const Component& known) { return known.path == other.path && known.name == other.name; });
    if (same == found.end()) {
      found.push_back(std::move(other));
    } else if (same->version.empty()) {
      same->version = other.version;
    }
  }
  return found;
}

}  // namespace linkclash::audit
