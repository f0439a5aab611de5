// Internal. PCRE2 regular expressions over bytes, so any file or log can be searched.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linkclash::ruleset {

/// Views into the text that was searched.
struct Match {
  std::string_view whole;
  std::vector<std::string_view> groups;  ///< From group 1; one that took no part is empty.
};

/// Cheap to copy, and thread-safe. A search that passes PCRE2's backtracking limit finds nothing.
class Regex {
 public:
  /// Matches nothing.
  Regex() = default;
  /// Throws Error with the cause.
  explicit Regex(std::string_view pattern);

  [[nodiscard]] bool empty() const { return compiled_ == nullptr; }
  [[nodiscard]] std::size_t group_count() const;
  [[nodiscard]] std::optional<Match> find(std::string_view text, std::size_t from = 0) const;
  /// Matches that do not overlap, in order.
  [[nodiscard]] std::vector<Match> find_all(std::string_view text, std::size_t limit = 100'000) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

class Table;

/// The expression under a required key; a bad one is refused with its line.
Regex read_regex(const Table& table, std::string_view key);

}  // namespace linkclash::ruleset
