// Internal. A strict reader for the TOML that people write. Every refusal is an Error that starts with "FILE:LINE: ".
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linkclash::ruleset {

/// Cheap to copy; each copy keeps the document alive. A value of the wrong type is refused when it is asked for.
class Table {
 public:
  /// Accepts a byte order mark and any line ending. `file` is for messages.
  static Table parse(std::string_view text, std::string file);

  /// Refuses any other key, and names the nearest of these.
  void allow(const std::vector<std::string_view>& known) const;
  [[nodiscard]] bool has(std::string_view key) const;
  /// In the order of the file.
  [[nodiscard]] std::vector<std::string> keys() const;

  /// Refuses a key that is missing or empty.
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::string text_or(std::string_view key, std::string_view fallback = {}) const;
  /// A required text that must be one of `words`.
  [[nodiscard]] std::string choice(std::string_view key, const std::vector<std::string_view>& words) const;
  [[nodiscard]] bool flag(std::string_view key, bool fallback = false) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view key) const;
  /// YYYY-MM-DD, from a TOML date or a text of that form; empty when the key is missing.
  [[nodiscard]] std::string date(std::string_view key) const;
  /// Lists are empty when the key is missing, and a lone value counts as a list of one.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::vector<std::int64_t> numbers(std::string_view key) const;
  [[nodiscard]] std::vector<Table> tables(std::string_view key) const;
  [[nodiscard]] std::optional<Table> table(std::string_view key) const;

  [[nodiscard]] const std::string& file() const;
  /// The key's line, or else the table's.
  [[nodiscard]] int line(std::string_view key = {}) const;
  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const;

 private:
  struct Document;
  Table(std::shared_ptr<const Document> document, const void* table) : document_(std::move(document)), table_(table) {}

  std::shared_ptr<const Document> document_;
  const void* table_;  // A toml::value, whose header is slow to compile.
};

/// "; did you mean 'x'?" for the nearest candidate, or nothing when none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace linkclash::ruleset
