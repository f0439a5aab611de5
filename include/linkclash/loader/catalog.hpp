// Internal. Every binary that an environment's processes can load, each under one identity.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/binary/object_cache.hpp"
#include "linkclash/environment/environment.hpp"

namespace linkclash::loader {

enum class Presence : std::uint8_t {
  read,
  platform,  ///< Not seen, but the platform guarantees it; also an interpreter that the target does not hold.
  provided,  ///< Arrives at run time, as a GPU driver does.
  outside,   ///< Sought in a known place beyond the target, such as Homebrew's prefix.
};

struct File {
  std::uint32_t id = 0;  ///< Counts from 0, to index tables with.
  /// The id of the first file with its device and inode. Hard links share it, and a process loads only one of them.
  std::uint32_t identity = 0;
  std::string path;     ///< The real path; for a file that was not read, its name or the place it is expected in.
  std::string display;  ///< For JSON and for Finding::files.
  std::string label;    ///< Short, for messages: "torch/lib/libc10.so".
  Presence presence = Presence::read;
  const binary::Object* object = nullptr;  ///< Null unless it was read.
  const environment::Package* package = nullptr;
  bool in_target = false;  ///< One of Environment::binaries, and so no system library.
};

struct Definition {
  const File* file = nullptr;
  const binary::Symbol* symbol = nullptr;
};

/// The environment's platform, with what its metadata left unknown taken from its binaries.
Platform complete_platform(const environment::Environment& environment);

/// Why a process of this platform cannot hold the file, as "it is for aarch64, not x86_64"; empty when it can.
std::string platform_mismatch(const binary::Header& header, const Platform& platform);

/// For one thread at a time. It takes in system libraries as searches find them; a File never moves.
class Catalog {
 public:
  /// Reads the headers of the environment's binaries, in parallel. `provided` adds to the GPU drivers.
  Catalog(const environment::Environment& environment, const Platform& platform, const binary::ObjectCache& objects,
          std::vector<std::string> provided);
  ~Catalog();

  [[nodiscard]] const environment::Environment& environment() const;
  [[nodiscard]] const Platform& platform() const;
  /// Whether the system's libraries are read from the tree. If not, the platform's guaranteed ones are assumed.
  [[nodiscard]] bool sees_system() const;

  /// The target's readable executables and shared objects, of any architecture, sorted by path. The user's own
  /// libraries that only a search finds come after them.
  [[nodiscard]] std::span<const File* const> files() const;
  /// Those, and every other file that a search has found so far, by id.
  [[nodiscard]] std::vector<const File*> known() const;
  /// The binary at a path, through any symlinks; null when it is missing or unreadable.
  [[nodiscard]] const File* at(std::string_view path) const;
  /// The known files that export a name, by id. The first call reads every file's symbols, in parallel.
  /// The result stays valid, but lacks the files that become known later.
  [[nodiscard]] std::span<const Definition> definers(Name name) const;

  struct State;
  /// For the loader's own sources.
  [[nodiscard]] State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::loader
