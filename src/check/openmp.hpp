// The OpenMP runtimes in a process, and the files that call them.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "linkclash/check/context.hpp"

namespace linkclash::check {

/// A name of the OpenMP interface, or of the calls that compilers emit for it.
bool is_openmp_call(std::string_view symbol);

struct Runtime {
  loader::Index index = loader::none;
  const loader::File* file = nullptr;
  component::OpenMpRuntime kind;
  std::vector<loader::Index> callers;  ///< Files with a call that lands in it; itself, when it is linked into one.

  /// LLVM's and Intel's share a code base, and refuse to start beside one another.
  [[nodiscard]] bool is_kmp() const { return kind.kind != component::OpenMpRuntime::Kind::gnu; }
  /// "LLVM's OpenMP runtime"
  [[nodiscard]] std::string title() const;
};

/// A file whose calls land in more than one runtime.
struct SplitCaller {
  loader::Index index = loader::none;
  std::vector<std::pair<loader::Index, Name>> targets;  ///< Each runtime, and one call that goes there.
};

struct OpenMpUse {
  std::vector<Runtime> runtimes;  ///< In load order.
  std::vector<SplitCaller> split;
};

/// Keeps what it learns of each file.
class OpenMp {
 public:
  explicit OpenMp(const Context& context) : context_(context) {}

  /// Knows a file that was not read by its name.
  const std::optional<component::OpenMpRuntime>& runtime_in(const loader::File& file);
  /// Every runtime that some entry loads, by path.
  std::vector<const loader::File*> reachable_runtimes();
  /// A file's references to the calls that depend on a runtime's state.
  const std::vector<const binary::Symbol*>& calls_of(const loader::File& file);
  OpenMpUse use_in(const process::Process& process);

 private:
  const Context& context_;
  std::unordered_map<const loader::File*, std::optional<component::OpenMpRuntime>> runtimes_;
  std::unordered_map<const loader::File*, std::vector<const binary::Symbol*>> calls_;
};

}  // namespace linkclash::check
