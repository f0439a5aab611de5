// Internal. Which file needs which, over a whole environment.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "linkclash/loader/link_map.hpp"

namespace linkclash::graph {

struct Node {
  const loader::File* file = nullptr;
  /// One for each of Header::needs, as `ldd` resolves it for a file of the target. A system library has those of the
  /// first file that brought it. Resolution::index means nothing here.
  std::vector<loader::Resolution> needs;
  /// Needs that go to another file, or are only found, when something else loads this one and lends it a search path.
  std::vector<loader::Resolution> inherited;
};

/// From a file that nothing needs, down to a library.
struct Chain {
  const loader::File* start = nullptr;
  std::vector<const loader::Resolution*> steps;  ///< Empty when `start` is the library. The last may have no file.
};

struct Chains {
  std::vector<Chain> chains;  ///< Shortest first.
  bool truncated = false;     ///< There are more than the limit.
};

class DependencyGraph {
 public:
  explicit DependencyGraph(const loader::Catalog& catalog);
  ~DependencyGraph();

  /// The target's files by path, then the others that they need, by path.
  [[nodiscard]] std::span<const Node> nodes() const;
  /// For each group of files that need one another, a shortest cycle: the last file needs the first.
  [[nodiscard]] std::vector<std::vector<const loader::File*>> cycles() const;
  /// The chains to every library, found or not, that `library` names: a path, a file name or SONAME, a name less its
  /// version and hash ("libgomp", "libgomp.so", "gomp"), or a pattern with * and ?. None when nothing matches.
  [[nodiscard]] Chains chains_to(std::string_view library, std::size_t limit = 200) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::graph
