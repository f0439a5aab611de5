// Internal. Interned strings: equal text gives an equal pointer, for the life of the program.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace linkclash {

class Name {
 public:
  struct Entry {
    std::uint32_t id;
    std::uint32_t size;  // The text follows.
  };

  Name() = default;
  /// Thread-safe.
  explicit Name(std::string_view text);

  [[nodiscard]] std::string_view view() const {
    return entry_ != nullptr ? std::string_view(reinterpret_cast<const char*>(entry_ + 1), entry_->size) : "";
  }
  [[nodiscard]] std::string str() const { return std::string(view()); }
  operator std::string_view() const { return view(); }  // NOLINT(google-explicit-constructor)
  [[nodiscard]] bool empty() const { return entry_ == nullptr; }

  /// A small number to index tables with, 0 for the empty name. It depends on thread timing: never order output by it.
  [[nodiscard]] std::uint32_t id() const { return entry_ != nullptr ? entry_->id : 0; }
  /// Greater than every id so far.
  static std::uint32_t id_limit();

  friend bool operator==(Name left, Name right) { return left.entry_ == right.entry_; }
  friend bool operator<(Name left, Name right) { return left.view() < right.view(); }

 private:
  const Entry* entry_ = nullptr;
};

}  // namespace linkclash

template <>
struct std::hash<linkclash::Name> {
  std::size_t operator()(linkclash::Name name) const noexcept { return name.id(); }
};
