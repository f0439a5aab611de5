// The room that glibc sets aside for the thread-local variables of libraries that are opened later, after elf/dl-tls.c.
#pragma once

#include "model.hpp"

namespace linkclash::loader {

struct TlsSettings {
  std::uint64_t namespaces = 4;  ///< glibc.rtld.nns
  std::uint64_t optional = 512;  ///< glibc.rtld.optional_static_tls
  /// Since 2.32, TLS descriptors may only have the optional part of the room.
  bool caps_descriptors = true;
};

struct TlsArea : StaticTls {
  /// Sizes it once, from the blocks of the start-up objects. With no system in sight, libc's is not among them.
  void reserve(const Group& start, Arch arch, bool sees_system, const TlsSettings& chosen);
  /// One initial-exec relocation takes the defining object's whole block, and gives false when that does not fit.
  /// A TLS descriptor takes it too when there is room, and otherwise does without.
  bool take(Index target, const binary::Header& header, binary::Use use);
  /// Why `take` gave false.
  [[nodiscard]] std::string shortfall(const binary::Header& header) const;

  TlsSettings settings;
  std::uint64_t at_start = 0;
  std::uint64_t optional_used = 0;
};

}  // namespace linkclash::loader
