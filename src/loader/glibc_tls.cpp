#include "glibc_tls.hpp"

#include "state.hpp"

namespace linkclash::loader {
namespace {

constexpr std::uint64_t room_per_namespace = 288;
constexpr std::uint64_t area_alignment = 64;
constexpr std::uint64_t usual_libc_tls = 144;
/// Far above any real block, and low enough that sums cannot overflow.
constexpr std::uint64_t largest_tls = std::uint64_t{1} << 40;

std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
  alignment = std::clamp<std::uint64_t>(alignment, 1, largest_tls);
  return (size + alignment - 1) / alignment * alignment;
}

std::uint64_t after_block(std::uint64_t offset, const binary::Header& header) {
  return round_up(offset + std::min(header.tls_size, largest_tls), header.tls_alignment);
}

}  // namespace

void TlsArea::reserve(const Group& start, Arch arch, bool sees_system, const TlsSettings& chosen) {
  settings = chosen;
  at_start = sees_system ? 0 : usual_libc_tls;
  for (const auto& node : start.nodes) {
    if (node->file->object != nullptr) at_start = after_block(at_start, node->file->object->header());
  }
  const std::uint64_t size =
      at_start + (settings.namespaces * room_per_namespace) + std::min(settings.optional, largest_tls);
  capacity = (arch == Arch::x86_64 ? round_up(size, area_alignment) : size) - at_start;
}

bool TlsArea::take(Index target, const binary::Header& header, binary::Use use) {
  if (has(holders, target)) return true;
  const std::uint64_t after = after_block(at_start + used, header) - at_start;
  const bool is_optional = use == binary::tls_descriptor;
  if (after > capacity || header.tls_alignment > area_alignment) return is_optional;
  if (is_optional) {
    if (settings.caps_descriptors && optional_used + (after - used) > settings.optional) return true;
    optional_used += after - used;
  }
  used = after;
  holders.push_back(target);
  return true;
}

std::string TlsArea::shortfall(const binary::Header& header) const {
  if (header.tls_alignment > area_alignment) {
    return concat("needs static TLS aligned to ", header.tls_alignment, " bytes, and glibc gives ", area_alignment);
  }
  return concat("needs ", header.tls_size, " bytes of static TLS, and ", capacity - used, " of ", capacity,
                " are free");
}

}  // namespace linkclash::loader
