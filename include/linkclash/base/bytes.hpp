// Internal. The one door to untrusted bytes: every access is checked, and throws Error when out of range.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

namespace linkclash {

class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view data, std::endian order = std::endian::little) : data_(data), order_(order) {}

  [[nodiscard]] std::size_t size() const { return data_.size(); }
  [[nodiscard]] bool empty() const { return data_.empty(); }
  [[nodiscard]] std::string_view text() const { return data_; }
  [[nodiscard]] Bytes in_order(std::endian order) const { return Bytes(data_, order); }
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size() && length <= size() - offset;
  }

  [[nodiscard]] Bytes slice(std::uint64_t offset, std::uint64_t length) const {
    if (!holds(offset, length)) out_of_range(offset, length);
    return Bytes({data_.data() + offset, static_cast<std::size_t>(length)}, order_);
  }
  [[nodiscard]] Bytes from(std::uint64_t offset) const { return slice(offset, offset < size() ? size() - offset : 0); }

  template <std::integral Number>
  [[nodiscard]] Number read(std::uint64_t offset) const {
    if (!holds(offset, sizeof(Number))) out_of_range(offset, sizeof(Number));
    Number value;
    std::memcpy(&value, data_.data() + offset, sizeof value);
    if (order_ != std::endian::native) {
      auto* first = reinterpret_cast<unsigned char*>(&value);
      std::reverse(first, first + sizeof value);
    }
    return value;
  }

  /// The NUL-terminated string at `offset`.
  [[nodiscard]] std::string_view string_at(std::uint64_t offset) const;

 private:
  [[noreturn]] void out_of_range(std::uint64_t offset, std::uint64_t length) const;

  std::string_view data_;
  std::endian order_ = std::endian::little;
};

/// A file's content, and what keeps it in memory. Copies share it.
struct Blob {
  std::string_view data;
  std::shared_ptr<const void> owner;

  static Blob of(std::string content);
};

}  // namespace linkclash
