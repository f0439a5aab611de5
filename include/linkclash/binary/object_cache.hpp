// Internal. Reads each binary of a tree once, for all stages.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "linkclash/binary/object.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::binary {

struct ReadResult {
  std::unique_ptr<const Object> object;
  std::string problem;  ///< Why `object` is null.
};

class ObjectCache {
 public:
  ObjectCache(std::shared_ptr<const source::Tree> tree, Arch arch, Reader reader);
  ~ObjectCache();

  /// Thread-safe, and never throws for a bad file. The result lives as long as the cache.
  [[nodiscard]] const ReadResult& get(std::string_view real_path) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::binary
