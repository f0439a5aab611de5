// Internal. The OpenMP runtimes in a process, and the files that call them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct LoadedOpenMp {
  loader::Index index = loader::none;
  const loader::File* file = nullptr;
  component::OpenMpRuntime kind;
  std::vector<loader::Index> callers;  ///< Files with a call that lands in it; itself, when it is linked into one.

  /// "LLVM's OpenMP runtime"
  [[nodiscard]] std::string title() const;
};

/// A file whose calls land in more than one runtime.
struct SplitCaller {
  loader::Index index = loader::none;
  std::vector<std::pair<loader::Index, Name>> targets;  ///< Each runtime, and one call that goes there.
};

struct OpenMpUse {
  std::vector<LoadedOpenMp> runtimes;  ///< In load order.
  std::vector<SplitCaller> split;

  /// Null when the object is no runtime.
  [[nodiscard]] const LoadedOpenMp* runtime_at(loader::Index index) const;
};

/// The runtime that the file is or contains. A file that was not read is judged by its name.
const std::optional<component::OpenMpRuntime>& openmp_runtime_in(const Context& context, const loader::File& file);
/// Every runtime that some entry loads, by path.
std::vector<const loader::File*> reachable_openmp_runtimes(const Context& context);
/// A file's references to the calls that depend on a runtime's state.
const std::vector<const binary::Symbol*>& openmp_calls_of(const Context& context, const loader::File& file);
OpenMpUse openmp_use_in(const Context& context, const process::Process& process);
/// Newer runtimes export a template of their thread sleep code, which a loader that coalesces merges. One that was not
/// read counts as new.
bool exports_merged_template(const Context& context, const loader::File& runtime);
/// Whether it took two imports or plug-ins, which nothing may ever combine, to load two objects.
bool loaded_apart(const process::Process& process, loader::Index one, loader::Index other);

}  // namespace linkclash::facts
