// Compares two copies of a function. The linker fills in the distances to other code and data, so those may differ.
#include "encodings.hpp"
#include "linkclash/binary/references.hpp"

namespace linkclash::binary {
namespace {

/// Four bytes may differ after a call, a jump, a long branch, or a ModR/M byte that addresses [rip+x].
bool is_same_x86_64(std::string_view one, std::string_view other) {
  std::size_t distance_ends = 0;
  for (std::size_t at = 0; at < one.size(); ++at) {
    if (one[at] != other[at] && at >= distance_ends) return false;
    const auto byte = static_cast<std::uint8_t>(one[at]);
    const bool is_branch = at > 0 && one[at - 1] == '\x0f' && (byte & 0xf0) == 0x80;
    if (one[at] == other[at] && ((byte & 0xfe) == 0xe8 || (byte & 0xc7) == 0x05 || is_branch)) distance_ends = at + 5;
  }
  return true;
}

/// A branch may differ, and so may an adrp and what uses its page.
bool is_same_aarch64(const Bytes& one, const Bytes& other) {
  std::uint32_t holds_page = 0;
  for (std::uint64_t at = 0; one.holds(at, 4); at += 4) {
    const auto first = one.read<std::uint32_t>(at);
    const bool is_page = code::is_adrp(first);
    const bool uses_page = ((holds_page >> ((first >> 5) & 31)) & 1) != 0;
    if (first != other.read<std::uint32_t>(at) && !is_page && !uses_page && !code::aarch64_target(one, at))
      return false;
    holds_page = (holds_page & ~(1U << (first & 31))) | (static_cast<std::uint32_t>(is_page) << (first & 31));
  }
  return true;
}

}  // namespace

bool is_same_code(const Object& one, const Symbol& first, const Object& other, const Symbol& second) {
  const std::string_view ones = one.bytes_at(first.value).substr(0, first.size);
  const std::string_view others = other.bytes_at(second.value).substr(0, second.size);
  if (ones.size() != others.size() || ones.empty()) return false;
  return one.header().arch == Arch::x86_64 ? is_same_x86_64(ones, others) : is_same_aarch64(Bytes(ones), Bytes(others));
}

}  // namespace linkclash::binary
