// Open files, and mappings that survive the truncation of their file.
#pragma once

#include <unistd.h>

#include <string>
#include <utility>

#include "linkclash/base/bytes.hpp"

namespace linkclash::source {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The first `size` bytes of a file. `path` is for truncated_files(). Throws Error.
Blob map_file(const Descriptor& file, std::size_t size, const std::string& path);

}  // namespace linkclash::source
