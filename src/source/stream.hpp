// Compressed bytes, read in order and a piece at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "linkclash/source/archive.hpp"

namespace linkclash::source {

class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// Up to `most` bytes, valid until the next call; empty at the end. Throws Error for corrupt or truncated data.
  std::string_view take(std::uint64_t most);
  /// `size` bytes, or fewer at the end.
  std::string take_all(std::size_t size);
  /// Returns how many bytes there were to skip.
  std::uint64_t skip(std::uint64_t size);
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  /// The next piece; empty at the end.
  virtual std::string_view produce() = 0;

  std::string_view piece_;
  std::uint64_t position_ = 0;
};

/// Inflates gzip, zstd and bzip2, and passes anything else on as it is. `input` must outlive the stream.
std::unique_ptr<Stream> open_stream(Packing packing, std::string_view input);
/// Deflate data with no header, as a zip file holds it.
std::unique_ptr<Stream> open_raw_deflate(std::string_view input);

bool is_compressed(Packing packing);

}  // namespace linkclash::source
