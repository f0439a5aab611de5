// How toml11 is to hold a document. It takes long to compile, so only table.cpp includes this.
#pragma once

#include <exception>
#include <map>
#include <toml11/parser.hpp>
#include <toml11/types.hpp>
#include <vector>

namespace linkclash::ruleset {

struct NestedTooDeeply : std::exception {};

/// toml11 recurses on arrays and inline tables with no limit of its own. At each level it makes an empty container,
/// fills it, and moves it into a value. So the containers that were made empty, and still live, count the levels.
class NestingLevel {
 public:
  static constexpr int deepest = 64;

  NestingLevel() : is_counted_(true) {
    if (depth >= deepest) throw NestedTooDeeply();
    ++depth;
  }
  NestingLevel(const NestingLevel& /*other*/) noexcept {}
  NestingLevel& operator=(const NestingLevel& /*other*/) noexcept { return *this; }  // NOLINT(cert-oop54-cpp)
  ~NestingLevel() { depth -= is_counted_ ? 1 : 0; }

 private:
  static inline thread_local int depth = 0;
  bool is_counted_ = false;
};

template <typename Container>
class Nested : public Container {
 public:
  using Container::Container;

 private:
  NestingLevel level_;
};

struct TomlTypes : toml::type_config {
  // NOLINTBEGIN(readability-identifier-naming): toml11 chooses these names.
  using comment_type = toml::discard_comments;
  template <typename Item>
  using array_type = Nested<std::vector<Item>>;
  template <typename Key, typename Item>
  using table_type = Nested<std::map<Key, Item>>;
  // NOLINTEND(readability-identifier-naming)
};

using TomlValue = toml::basic_value<TomlTypes>;

}  // namespace linkclash::ruleset
