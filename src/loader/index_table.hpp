// A map from small numbers to places in a list. It is one flat array, because link maps are copied very often.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "linkclash/loader/link_map.hpp"

namespace linkclash::loader {

class IndexTable {
 public:
  [[nodiscard]] Index find(std::uint32_t key) const {
    const auto found = position(key);
    return found != rows_.end() && found->key == key ? found->index : none;
  }
  /// The first index that a key is given stays. Returns whether this is it.
  bool add(std::uint32_t key, Index index) {
    const auto found = position(key);
    if (found != rows_.end() && found->key == key) return false;
    rows_.insert(found, {key, index});
    return true;
  }
  void forget_from(Index first) {
    std::erase_if(rows_, [&](Row row) { return row.index >= first; });
  }

 private:
  struct Row {
    std::uint32_t key;
    Index index;
  };

  [[nodiscard]] std::vector<Row>::const_iterator position(std::uint32_t key) const {
    return std::partition_point(rows_.begin(), rows_.end(), [&](Row row) { return row.key < key; });
  }

  std::vector<Row> rows_;
};

}  // namespace linkclash::loader
