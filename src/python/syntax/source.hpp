// One file of Python source and its syntax tree.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

#include "arena.hpp"
#include "linkclash/base/bytes.hpp"
#include "linkclash/base/name.hpp"
#include "node.hpp"

namespace linkclash::python {

/// Parses the top level at once, and each function or class when it is first asked for. What does not parse is left
/// out, and the rest is kept. For one thread at a time.
class Source {
 public:
  Source(std::string_view path, Blob content, int first_line = 1);

  [[nodiscard]] Name path() const { return path_; }
  [[nodiscard]] std::string_view text() const { return content_.data; }
  [[nodiscard]] const Node& root() const { return root_; }
  /// The `definition` node of a function or class; a lambda is its own.
  const Node& definition(const Node& unparsed);
  [[nodiscard]] bool may_name_loader() const { return may_name_loader_; }
  int line_of(std::size_t offset);

  /// The first thing that could not be read, with its line.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  void report(std::string_view problem);
  /// As `report`, when none of the file could be read.
  void refuse(std::string_view problem);
  [[nodiscard]] bool is_unread() const { return is_unread_; }
  Arena& arena() { return arena_; }

 private:
  Name path_;
  Blob content_;
  Arena arena_;
  Node root_;
  std::unordered_map<const char*, Node> definitions_;
  std::string problem_;
  bool is_unread_ = false;
  bool may_name_loader_ = false;
  // Lines are counted on demand, from the last place that was asked about.
  std::size_t counted_offset_ = 0;
  int counted_line_;
};

}  // namespace linkclash::python
