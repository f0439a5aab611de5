// Memory for many small things that die together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace linkclash::python {

class Arena {
 public:
  template <typename Item>
    requires std::is_trivially_copyable_v<Item>
  std::span<const Item> copy(std::span<const Item> items) {
    if (items.empty()) return {};
    auto* place = static_cast<Item*>(allocate(items.size_bytes()));
    std::uninitialized_copy(items.begin(), items.end(), place);
    return {place, items.size()};
  }

  std::string_view keep(std::string_view text) { return {copy(std::span(text)).data(), text.size()}; }

 private:
  static constexpr std::size_t alignment = alignof(void*);
  // Blocks start small, because most source files need little and there are thousands of them.
  static constexpr std::size_t smallest_block = 1024;
  static constexpr std::size_t largest_block = 32768;

  void* allocate(std::size_t size) {
    size = (size + alignment - 1) / alignment * alignment;
    if (size > left_) {
      left_ = std::max(size, std::min(largest_block, smallest_block * (blocks_.size() + 1)));
      next_ = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(left_)).get();
    }
    void* place = next_;
    next_ += size;
    left_ -= size;
    return place;
  }

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace linkclash::python
