// Guards against damaged and crafted files.
#pragma once

#include <cstdint>
#include <string_view>

#include "linkclash/base/error.hpp"

namespace linkclash::binary {

/// Names may overlap in a file, so a small crafted one could spell out gigabytes of them. `spend` throws
/// Error once they add up to many times the size of the file.
class NameBudget {
 public:
  explicit NameBudget(std::size_t file_size) : left_((std::uint64_t{file_size} + (1U << 20)) * 8) {}

  std::string_view spend(std::string_view name) {
    if (name.size() > left_) fail("corrupt: its names are many times longer than the file");
    left_ -= name.size();
    return name;
  }

 private:
  std::uint64_t left_;
};

/// For the tables that a loader never reads: damage to one makes it empty.
template <typename Read>
auto empty_if_damaged(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace linkclash::binary
