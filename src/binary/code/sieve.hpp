// Tells quickly, from raw bytes, which functions could lead to an instruction of interest.
//
// Nearly none can, and decoding every initialiser of an environment would take seconds. x86-64 bytes that merely look
// like an instruction cause false alarms, which the decoder then dismisses.
#pragma once

#include <functional>
#include <unordered_map>

#include "../image.hpp"
#include "linkclash/binary/object.hpp"

namespace linkclash::binary::code {

/// Whether code that starts at an address may hold the instruction.
using Pattern = std::function<bool(const Bytes& code, std::uint64_t address)>;

Pattern writes_float_mode(Arch arch);
/// `slots` are addresses, sorted.
Pattern loads_slot(Arch arch, std::vector<std::uint64_t> slots);

class Sieve {
 public:
  struct Limits {
    std::uint64_t function_size = 0;
    std::size_t callees = 0;  ///< In all. Each is likely to cost a page fault.
    std::uint64_t bytes = 0;  ///< In all, to search for calls.
  };

  Sieve(const Object& object, Pattern pattern, const Limits& limits)
      : image_(object.image()), arch_(object.header().arch), pattern_(std::move(pattern)), limits_(limits) {}

  /// Looks at the function, and at those that it calls down to `depth`. `size` overrides the limit for the first.
  bool passes(std::uint64_t function, int depth, std::optional<std::uint64_t> size = std::nullopt);

 private:
  struct Answer {
    int depth = -1;
    bool passes = false;
  };

  bool some_callee_passes(const Bytes& code, std::uint64_t address, int depth);
  bool callee_passes(std::uint64_t target, int depth);
  [[nodiscard]] std::uint64_t callee_without_stub(const Bytes& code, std::uint64_t address) const;

  const Image& image_;
  Arch arch_;
  Pattern pattern_;
  Limits limits_;
  std::unordered_map<std::uint64_t, Answer> answers_;
};

/// Passes the functions that could lead to a use of one of these symbols' slots.
Sieve sieve_for(const Object& object, std::span<const Name> symbols);

}  // namespace linkclash::binary::code
