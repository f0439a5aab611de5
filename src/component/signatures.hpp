// The signatures of all known libraries, indexed to be tried on a file together.
#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "linkclash/component/components.hpp"
#include "string_search.hpp"

namespace linkclash::component {

/// Where a signature's string lies: the run of constant data, and the offset in it.
struct Place {
  std::string_view data;
  std::size_t offset = 0;
};
using Places = std::unordered_map<std::string_view, Place>;

class Signatures {
 public:
  explicit Signatures(const ruleset::RuleSet& rules);

  [[nodiscard]] std::vector<Copy> recognise(const binary::Object& object) const;
  [[nodiscard]] const ruleset::Library* library_of(std::string_view symbol) const;

 private:
  struct Pattern {
    std::string_view text;
    std::string_view prefix;  ///< Up to the first wildcard.
    const ruleset::Library* library = nullptr;
  };

  [[nodiscard]] Places find_strings(const binary::Object& object) const;
  [[nodiscard]] std::vector<std::string_view> hidden_markers(const binary::Object& object) const;

  const ruleset::RuleSet& rules_;
  std::vector<std::string_view> strings_;
  StringSearch search_;
  std::vector<std::vector<Name>> markers_;  // For each library.
  /// By their first bytes, the longest prefix first. Those with too short a prefix are under the empty key.
  std::unordered_map<std::string_view, std::vector<Pattern>> patterns_;
  std::unordered_set<std::string_view> marker_names_;
  std::vector<bool> marker_shapes_ = std::vector<bool>(std::size_t{256} * 256);
};

/// Empty when no source of the library gives one.
std::string read_version(const Copy& copy, const binary::Object& object, const Places& places);

}  // namespace linkclash::component
