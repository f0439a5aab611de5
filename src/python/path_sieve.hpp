// Code may put thousands of folders on sys.path, and import from each. This indexes them by what they hold.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "finder.hpp"
#include "machine/value.hpp"

namespace linkclash::python {

/// For one thread at a time. It keeps views of the values' text.
class PathSieve {
 public:
  /// The absolute folders of `path` that may hold a top-level module, in order. When there is none, it gives the new
  /// folders that list nothing, since the finder reports the unreadable ones.
  std::vector<std::string> folders_for(const Finder& finder, std::span<const Value> path, std::string_view name);

 private:
  void index_changes(const Finder& finder, std::span<const Value> path);

  std::vector<Value> last_path_;
  std::unordered_set<std::string_view> indexed_;
  std::unordered_map<std::string_view, std::set<std::string_view>> holders_;  ///< By a name up to its first dot.
  std::vector<std::string> empty_;
};

}  // namespace linkclash::python
