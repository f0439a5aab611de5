// Tells quickly, from raw bytes, which functions could write the floating-point control register.
//
// Nearly none can, and decoding every initialiser of an environment would take seconds. x86-64 bytes that merely look
// like an instruction cause false alarms, which the decoder then dismisses.
#pragma once

#include <unordered_map>

#include "../image.hpp"
#include "linkclash/base/platform.hpp"

namespace linkclash::binary::code {

class FloatModeSieve {
 public:
  FloatModeSieve(const Image& image, Arch arch) : image_(image), arch_(arch) {}

  /// Looks at up to `size` bytes of the function, and at the functions that it calls down to `depth`.
  bool may_write(std::uint64_t function, int depth, std::uint64_t size = usual_size);

  static constexpr std::uint64_t usual_size = 2048;

 private:
  struct Answer {
    int depth = -1;
    bool may_write = false;
  };

  [[nodiscard]] bool has_write(const Bytes& code) const;
  bool calls_writer(const Bytes& code, std::uint64_t address, int depth);
  bool is_writer_called(std::uint64_t target, int depth);
  [[nodiscard]] std::uint64_t callee_without_stub(const Bytes& code, std::uint64_t address) const;
  [[nodiscard]] std::uint64_t stub_slot(std::uint64_t address) const;

  const Image& image_;
  Arch arch_;
  std::size_t callees_left_ = 512;         ///< Each is likely to cost a page fault.
  std::uint64_t bytes_left_ = 512U << 10;  ///< To search for calls.
  std::unordered_map<std::uint64_t, Answer> answers_;
};

}  // namespace linkclash::binary::code
