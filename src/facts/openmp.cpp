#include "linkclash/facts/openmp.hpp"

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::facts {
namespace {

using component::OpenMpRuntime;
using loader::File;
using loader::Index;

std::optional<OpenMpRuntime> runtime_named(const ruleset::OpenMp& known, std::string_view path) {
  using enum OpenMpRuntime::Registration;
  const auto maker = std::ranges::find(known.makers, stable_file_name(path), &ruleset::OpenMp::Maker::file);
  if (maker == known.makers.end()) return std::nullopt;
  return OpenMpRuntime{.maker = &*maker, .registration = maker->registers ? shared_memory : none, .exported = true};
}

}  // namespace

std::string LoadedOpenMp::title() const { return concat(kind.maker->name, "'s OpenMP runtime"); }

const LoadedOpenMp* OpenMpUse::runtime_at(Index index) const {
  const auto found = std::ranges::find(runtimes, index, &LoadedOpenMp::index);
  return found != runtimes.end() ? &*found : nullptr;
}

const std::optional<OpenMpRuntime>& openmp_runtime_in(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    return file.object != nullptr ? context.components.openmp(*file.object)
                                  : runtime_named(context.rules.runtimes.openmp, file.path);
  });
}

std::vector<const File*> reachable_openmp_runtimes(const Context& context) {
  context.simulator.entries();
  std::vector<const File*> files = context.catalog.known();
  std::erase_if(files, [&](const File* file) {
    return context.simulator.entries_loading(*file).empty() || !openmp_runtime_in(context, *file);
  });
  std::ranges::sort(files, {}, &File::path);
  return files;
}

const std::vector<const binary::Symbol*>& openmp_calls_of(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    const ruleset::OpenMp& known = context.rules.runtimes.openmp;
    const auto& runtime = openmp_runtime_in(context, file);
    std::vector<const binary::Symbol*> calls;
    // What a shared runtime calls of its own interface is no use of it.
    if (file.object == nullptr || (runtime && !runtime->is_static)) return calls;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (symbol.uses != 0 && known.is_call(symbol.name) && !matches_any(known.stateless, symbol.name))
        calls.push_back(&symbol);
    }
    return calls;
  });
}

OpenMpUse openmp_use_in(const Context& context, const process::Process& process) {
  OpenMpUse use;
  for (Index index = 0; index < process.map().size(); ++index) {
    const File& file = process.file(index);
    const auto& kind = openmp_runtime_in(context, file);
    if (!kind) continue;
    use.runtimes.push_back({index, &file, *kind});
    // Imports go to the first copy of a name, so a library that opens another by its path must be calling that itself.
    const process::Opening& opening = process.opening_of(index);
    if (context.loader.reuses_by_base_name && opening.hint != nullptr && opening.result.root == index)
      use.runtimes.back().callers.push_back(process.map().index_of(*opening.opener));
    if (kind->is_static &&
        !has(openmp_calls_of(context, file), true, [](const binary::Symbol* call) { return call->defined; })) {
      use.runtimes.back().callers.push_back(index);
    }
  }
  for (Index index = 0; !use.runtimes.empty() && index < process.map().size(); ++index) {
    SplitCaller caller{index};
    for (const binary::Symbol* call : openmp_calls_of(context, process.file(index))) {
      const auto runtime = std::ranges::find(use.runtimes, process.map().bind(index, *call).to, &LoadedOpenMp::index);
      if (runtime == use.runtimes.end()) continue;
      add_once(runtime->callers, index);
      if (!has(caller.targets, runtime->index, &std::pair<Index, Name>::first)) {
        caller.targets.emplace_back(runtime->index, call->name);
      }
    }
    if (caller.targets.size() > 1) use.split.push_back(std::move(caller));
  }
  return use;
}

bool exports_merged_template(const Context& context, const File& runtime) {
  return runtime.object == nullptr || context.memo.of(&runtime, [&] {
    return std::ranges::any_of(runtime.object->symbols(), [&](const binary::Symbol& symbol) {
      return symbol.defined && symbol.linkage == binary::Linkage::weak &&
             contains(symbol.name, context.rules.runtimes.openmp.registration.merged_template);
    });
  });
}

bool loaded_apart(const process::Process& process, Index one, Index other) {
  const process::Entry* first = process.opening_of(one).entry;
  const process::Entry* second = process.opening_of(other).entry;
  return first != nullptr && second != nullptr && first != second;
}

}  // namespace linkclash::facts
