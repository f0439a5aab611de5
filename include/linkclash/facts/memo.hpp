// Internal. Keeps each fact about an environment, so that it is worked out once and no check needs a cache.
#pragma once

#include <any>
#include <map>
#include <type_traits>
#include <unordered_map>
#include <variant>

namespace linkclash::facts {

/// For one thread at a time. What it returns lives as long as it does.
class Memo {
 public:
  /// Runs `compute` the first time that it is given this key. The type of the lambda tells one fact from another.
  template <typename Key, typename Compute>
  const std::invoke_result_t<Compute>& of(const Key& key, const Compute& compute) {
    using Value = std::invoke_result_t<Compute>;
    using Table = std::conditional_t<std::is_default_constructible_v<std::hash<Key>>, std::unordered_map<Key, Value>,
                                     std::map<Key, Value>>;
    static char fact = 0;  // Each instantiation has its own, so its address identifies the fact.
    std::any& slot = tables_[&fact];
    Table& table = slot.has_value() ? *std::any_cast<Table>(&slot) : slot.emplace<Table>();
    const auto found = table.find(key);
    return found != table.end() ? found->second : table.emplace(key, compute()).first->second;
  }

  /// For a fact about the whole environment.
  template <typename Compute>
  const std::invoke_result_t<Compute>& once(const Compute& compute) {
    return of(std::monostate(), compute);
  }

 private:
  std::unordered_map<const void*, std::any> tables_;
};

}  // namespace linkclash::facts
