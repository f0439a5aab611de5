// Internal. The loader's state in one process: what is loaded, in which scopes, and what binds where.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/loader/catalog.hpp"

namespace linkclash::loader {

/// A place in LinkMap's load order.
using Index = int;
constexpr Index none = -1;

enum class FoundBy : std::uint8_t {
  nothing,
  path,
  already_loaded,
  rpath,
  library_path,
  runpath,
  cache,
  default_folder,
  own_folder,  ///< Windows: that of the file that was opened.
  application_folder,
  added_folder,
  assumption,  ///< See File::presence.
};

struct Resolution {
  Name request;
  const File* file = nullptr;  ///< Null when it was not found.
  Index index = none;
  FoundBy how = FoundBy::nothing;
  const File* search_path_owner = nullptr;  ///< Whose RPATH or RUNPATH found it.
  /// For `already_loaded`: the different file that a search would have found.
  const File* passed_over = nullptr;
  std::vector<std::string> sought;  ///< For a miss: the places tried, in order.
};

/// One word for JSON: "rpath", "already-loaded".
std::string_view to_string(FoundBy how);
/// For people: "RPATH of numpy/_core.so", "ld.so.cache", "not found".
std::string how_found(const Resolution& need);

struct Loaded {
  const File* file = nullptr;
  std::string path;               ///< As it was found, which gives its $ORIGIN.
  Index parent = none;            ///< The object whose need brought it.
  Index root = none;              ///< The program, or the object named in the dlopen call, that it came with.
  std::vector<Resolution> needs;  ///< One for each of Header::needs.
};

struct Binding {
  const binary::Symbol* reference = nullptr;
  Index to = none;  ///< `none` when nothing defines it.
  /// Null too when `to` was not read, and is only assumed to define it.
  const binary::Symbol* definition = nullptr;
};

class LinkMap;

struct Failure {
  enum class Kind : std::uint8_t {
    missing_library,
    unreadable,
    wrong_architecture,
    missing_version,
    missing_symbol,
    static_tls,
    executable_stack,
    duplicate_rpath,
    unloadable,  ///< The loader refuses the file, or crashes on it, whatever else is loaded.
  };

  Kind kind = Kind::missing_library;
  /// The process as it was when the loader gave up, with all that could be loaded. Indexes here are into it.
  std::shared_ptr<const LinkMap> attempt;
  Index at = none;            ///< The object with the need or the fault; `none` when the opened file itself is amiss.
  Resolution need;            ///< The library concerned, if any.
  std::vector<Name> symbols;  ///< Missing symbols, or versions.
  std::string detail;         ///< A refused file's path and cause, or the sizes of static TLS.
  const File* refused = nullptr;  ///< The file of another architecture.
  std::string complaint;          ///< For `unloadable`: the loader's words. `detail` is a clause, as "is a program".
};

struct OpenResult {
  Index root = none;              ///< `none` when it failed.
  std::vector<Failure> failures;  ///< The loader stops at the first; those of its kind that would follow are here too.
};

/// The room that glibc sets aside at start-up for the thread-local variables of libraries that are opened later.
struct StaticTls {
  std::uint64_t capacity = 0;
  std::uint64_t used = 0;
  std::vector<Index> holders;  ///< In the order that they took their share.
  Index crowded_out = none;    ///< Of LinkMap::oldest_static_tls only: the first object that found no room.
};

/// Cheap to copy. It follows glibc, musl, dyld or Windows, as the catalog's platform says. For one thread at a time.
class LinkMap {
 public:
  /// An empty process.
  explicit LinkMap(const Catalog& catalog);
  LinkMap(const LinkMap& other);
  LinkMap(LinkMap&& other) noexcept;
  LinkMap& operator=(const LinkMap& other);
  LinkMap& operator=(LinkMap&& other) noexcept;
  ~LinkMap();

  /// Loads a program, LD_PRELOAD and their needs, and keeps what loaded even when some did not. A null program is one
  /// that was not seen and links only libc: the interpreter of a set of wheels, or the host of a plug-in.
  OpenResult start(const File* program);
  /// dlopen by `caller`, or by the program. On failure nothing changes. With `noload`, a file that is not loaded
  /// gives no root and no failure.
  OpenResult open(std::string_view name, OpenFlags flags, Index caller = none);

  /// AddDllDirectory, and a change of PATH. Only Windows' loader heeds either once it runs.
  void add_folder(std::string_view folder);
  void set_path(std::string_view folders);

  [[nodiscard]] Index size() const;
  [[nodiscard]] const Loaded& operator[](Index index) const;
  [[nodiscard]] Index index_of(const File& file) const;
  /// The object that a request for this SONAME or install name would reuse.
  [[nodiscard]] Index index_of(Name soname) const;
  /// In glibc's or musl's global scope, or not hidden from dyld's flat and weak lookups.
  [[nodiscard]] bool is_global(Index index) const;
  /// The object and all that it needs, breadth first.
  [[nodiscard]] std::vector<Index> closure(Index index) const;
  /// The objects that were newly loaded with `root`, in the order that their constructors run.
  [[nodiscard]] std::vector<Index> initialisation_order(Index root) const;
  [[nodiscard]] const StaticTls& static_tls() const;
  /// The same on the oldest glibc that the target promises, when no system was seen. TLS descriptors could fill it.
  [[nodiscard]] const StaticTls& oldest_static_tls() const;

  /// Where one of an object's references went when it was loaded.
  [[nodiscard]] Binding bind(Index from, const binary::Symbol& reference) const;
  /// One for each symbol that its relocations name.
  [[nodiscard]] std::vector<Binding> bindings(Index from) const;
  /// Those that went to another object although a different object in its scope, perhaps `from` itself, defines the
  /// name too. Kept with the object, so copies of this map share the work.
  [[nodiscard]] std::span<const Binding> contested(Index from) const;

  struct State;
  /// For the loader's own sources.
  [[nodiscard]] State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

/// What `ldd` shows: the file loaded alone, with no symbol bound, and every need that resolves kept.
LinkMap load_alone(const Catalog& catalog, const File& file);
/// The file's own needs in that map, without the cost of following them.
std::vector<Resolution> direct_needs(const Catalog& catalog, const File& file);

}  // namespace linkclash::loader
