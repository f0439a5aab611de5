// Finds hundreds of strings in one pass, eight bytes at a step.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace linkclash::component {

/// A string of 15 bytes or more covers a whole aligned word wherever it lies. So the search hashes only aligned words,
/// against the eight words that each string could show there, and compares bytes on the rare hit.
class StringSearch {
 public:
  /// The strings must outlive the search, and each must have ruleset::searchable_length bytes or more.
  explicit StringSearch(std::vector<std::string_view> strings);

  struct Hit {
    std::uint32_t string = 0;
    std::size_t offset = 0;
  };
  /// One place of each string that occurs.
  [[nodiscard]] std::vector<Hit> find(std::string_view text) const;

 private:
  struct Probe {
    std::uint64_t word = 0;
    std::uint32_t string = 0;
    std::uint32_t offset = 0;  ///< Of the word, in the string.
  };

  void confirm(std::string_view text, std::size_t at, std::vector<Hit>& hits) const;

  std::vector<std::string_view> strings_;
  std::vector<Probe> probes_;          // Sorted by word.
  std::vector<std::uint64_t> filter_;  // One bit for each hash.
};

}  // namespace linkclash::component
