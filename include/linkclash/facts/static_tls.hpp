// Internal. The entries that take room in the static TLS area.
#pragma once

#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct StaticTlsUser {
  const process::Entry* entry = nullptr;
  std::uint64_t bytes = 0;
  std::uint64_t capacity = 0;  ///< Of the area.
  bool insists = false;        ///< It cannot load without room. TLS descriptors take room only while there is some.
};

/// Public entries first, then the largest first. Leaves out one whose TLS libraries the earlier ones all load.
std::vector<StaticTlsUser> static_tls_users(const Context& context);

}  // namespace linkclash::facts
