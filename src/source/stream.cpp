#include "stream.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <array>
#include <span>
#include <utility>

#include "linkclash/base/error.hpp"

namespace linkclash::source {
namespace {

/// The libraries count their input in 32 bits.
constexpr std::size_t largest_input = std::size_t{1} << 30;

class PlainStream final : public Stream {
 public:
  explicit PlainStream(std::string_view input) : input_(input) {}

 private:
  std::string_view produce() override { return std::exchange(input_, {}); }

  std::string_view input_;
};

/// Drives a decompressor. A file may hold several frames in a row, as eStargz layers and pbzip2's output do.
class Decoder : public Stream {
 protected:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool ends_frame;
  };

  explicit Decoder(std::string_view input) : input_(input) {}

 private:
  virtual Step decode(std::string_view input, std::span<char> output) = 0;
  /// Prepares for the next frame, if `input` starts with one.
  virtual bool restart(std::string_view input) = 0;

  std::string_view produce() final {
    for (;;) {
      if (between_frames_ && (input_.empty() || !restart(input_))) return {};
      const Step step = decode(input_.substr(0, largest_input), buffer_);
      input_.remove_prefix(step.consumed);
      between_frames_ = step.ends_frame;
      if (step.produced > 0) return {buffer_.data(), step.produced};
      if (step.consumed == 0 && !step.ends_frame) fail("truncated: the compressed data ends early");
    }
  }

  std::string_view input_;
  bool between_frames_ = false;
  std::array<char, std::size_t{256} * 1024> buffer_;  // Left unset: most members of a wheel touch little of it.
};

class DeflateStream final : public Decoder {
 public:
  DeflateStream(std::string_view input, bool is_gzip) : Decoder(input), is_gzip_(is_gzip) { reset(); }

 private:
  void reset() {
    isal_inflate_init(&state_);
    state_.crc_flag = is_gzip_ ? ISAL_GZIP : ISAL_DEFLATE;
  }

  Step decode(std::string_view input, std::span<char> output) override {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = static_cast<std::uint32_t>(output.size());
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) fail("corrupt: the gzip checksum is wrong");
    if (status != ISAL_DECOMP_OK) fail("corrupt: the deflate data is invalid");
    return {input.size() - state_.avail_in, output.size() - state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH};
  }

  bool restart(std::string_view input) override {
    if (!is_gzip_ || recognise_packing(input) != Packing::gzip) return false;
    reset();
    return true;
  }

  bool is_gzip_;
  inflate_state state_;
};

class ZstdStream final : public Decoder {
 public:
  explicit ZstdStream(std::string_view input) : Decoder(input) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  Step decode(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) fail("corrupt zstd data: ", ZSTD_getErrorName(status));
    return {from.pos, to.pos, status == 0};
  }

  bool restart(std::string_view /*input*/) override { return true; }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Bzip2Stream final : public Decoder {
 public:
  explicit Bzip2Stream(std::string_view input) : Decoder(input) { start(); }
  ~Bzip2Stream() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void start() {
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Step decode(std::string_view input, std::span<char> output) override {
    state_.next_in = const_cast<char*>(input.data());
    state_.avail_in = static_cast<unsigned>(input.size());
    state_.next_out = output.data();
    state_.avail_out = static_cast<unsigned>(output.size());
    const int status = BZ2_bzDecompress(&state_);
    if (status != BZ_OK && status != BZ_STREAM_END) fail("corrupt: the bzip2 data is invalid");
    return {input.size() - state_.avail_in, output.size() - state_.avail_out, status == BZ_STREAM_END};
  }

  bool restart(std::string_view input) override {
    if (recognise_packing(input) != Packing::bzip2) return false;
    BZ2_bzDecompressEnd(&state_);
    start();
    return true;
  }

  bz_stream state_{};
};

}  // namespace

std::string_view Stream::take(std::uint64_t most) {
  if (piece_.empty() && most > 0) piece_ = produce();
  const std::string_view taken = piece_.substr(0, most);
  piece_.remove_prefix(taken.size());
  position_ += taken.size();
  return taken;
}

std::string Stream::take_all(std::size_t size) {
  std::string bytes;
  for (std::string_view piece = take(size); !piece.empty(); piece = take(size - bytes.size())) bytes += piece;
  return bytes;
}

std::uint64_t Stream::skip(std::uint64_t size) {
  std::uint64_t skipped = 0;
  for (std::string_view piece = take(size); !piece.empty(); piece = take(size - skipped)) skipped += piece.size();
  return skipped;
}

std::unique_ptr<Stream> open_stream(Packing packing, std::string_view input) {
  if (packing == Packing::gzip) return std::make_unique<DeflateStream>(input, true);
  if (packing == Packing::zstd) return std::make_unique<ZstdStream>(input);
  if (packing == Packing::bzip2) return std::make_unique<Bzip2Stream>(input);
  return std::make_unique<PlainStream>(input);
}

std::unique_ptr<Stream> open_raw_deflate(std::string_view input) {
  return std::make_unique<DeflateStream>(input, false);
}

bool is_compressed(Packing packing) {
  return packing == Packing::gzip || packing == Packing::zstd || packing == Packing::bzip2;
}

Packing recognise_packing(std::string_view head) {
  constexpr std::size_t tar_magic = 257;
  if (head.starts_with("\x1F\x8B\x08")) return Packing::gzip;
  if (head.starts_with("\x28\xB5\x2F\xFD")) return Packing::zstd;
  if (head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06")) return Packing::zip;
  if (head.size() > tar_magic && head.substr(tar_magic).starts_with("ustar")) return Packing::tar;
  return head.starts_with("BZh") ? Packing::bzip2 : Packing::unknown;
}

}  // namespace linkclash::source
