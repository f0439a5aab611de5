#include "openmp.hpp"

#include <array>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using component::OpenMpRuntime;
using loader::File;
using loader::Index;

std::optional<OpenMpRuntime> runtime_named(std::string_view path) {
  const std::string name = stable_file_name(path);
  if (name == "libgomp") return OpenMpRuntime{.kind = OpenMpRuntime::Kind::gnu, .exported = true};
  if (name != "libomp" && name != "libiomp5") return std::nullopt;
  return OpenMpRuntime{.kind = name == "libomp" ? OpenMpRuntime::Kind::llvm : OpenMpRuntime::Kind::intel,
                       .registration = OpenMpRuntime::Registration::shared_memory,
                       .exported = true};
}

/// Any runtime answers these alike. Tuning calls (kmp_*) exist in one family only, and do no harm elsewhere.
bool is_stateless(std::string_view symbol) {
  constexpr auto calls = std::to_array<std::string_view>({"omp_get_wtime", "omp_get_wtick", "omp_get_num_procs"});
  return symbol.starts_with("kmp_") || symbol.starts_with("__kmp_") ||
         std::ranges::any_of(calls, [symbol](std::string_view call) { return symbol.starts_with(call); });
}

}  // namespace

bool is_openmp_call(std::string_view symbol) {
  if (symbol.starts_with("_Z")) return false;  // Most symbols are C++'s, and every one is asked about.
  constexpr auto prefixes = std::to_array<std::string_view>({"omp_", "GOMP_", "__kmpc_", "kmp_", "__kmp_"});
  return std::ranges::any_of(prefixes, [symbol](std::string_view prefix) { return symbol.starts_with(prefix); });
}

std::string Runtime::title() const {
  constexpr auto makers = std::to_array<std::string_view>({"GNU", "LLVM", "Intel"});
  return concat(makers.at(static_cast<std::size_t>(kind.kind)), "'s OpenMP runtime");
}

const std::optional<OpenMpRuntime>& OpenMp::runtime_in(const File& file) {
  const auto [place, is_new] = runtimes_.try_emplace(&file);
  if (is_new)
    place->second = file.object != nullptr ? context_.components.openmp(*file.object) : runtime_named(file.path);
  return place->second;
}

std::vector<const File*> OpenMp::reachable_runtimes() {
  context_.simulator.entries();
  std::vector<const File*> files = context_.catalog.known();
  std::erase_if(files, [this](const File* file) {
    return context_.simulator.entries_loading(*file).empty() || !runtime_in(*file);
  });
  std::ranges::sort(files, {}, &File::path);
  return files;
}

const std::vector<const binary::Symbol*>& OpenMp::calls_of(const File& file) {
  const auto [place, is_new] = calls_.try_emplace(&file);
  const auto& runtime = runtime_in(file);
  // What a shared runtime calls of its own interface is no use of it.
  if (!is_new || file.object == nullptr || (runtime && !runtime->is_static)) return place->second;
  for (const binary::Symbol& symbol : file.object->symbols()) {
    if (symbol.uses != 0 && is_openmp_call(symbol.name) && !is_stateless(symbol.name)) place->second.push_back(&symbol);
  }
  return place->second;
}

OpenMpUse OpenMp::use_in(const process::Process& process) {
  OpenMpUse use;
  for (Index index = 0; index < process.map().size(); ++index) {
    const File& file = process.file(index);
    const auto& kind = runtime_in(file);
    if (!kind) continue;
    use.runtimes.push_back({index, &file, *kind});
    if (kind->is_static && !has(calls_of(file), true, [](const binary::Symbol* call) { return call->defined; })) {
      use.runtimes.back().callers.push_back(index);
    }
  }
  for (Index index = 0; !use.runtimes.empty() && index < process.map().size(); ++index) {
    SplitCaller caller{index};
    for (const binary::Symbol* call : calls_of(process.file(index))) {
      const auto runtime = std::ranges::find(use.runtimes, process.map().bind(index, *call).to, &Runtime::index);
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

}  // namespace linkclash::check
