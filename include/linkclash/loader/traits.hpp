// Internal. How a platform's loader behaves, for the stages that must not care which loader it is.
#pragma once

#include <string>
#include <string_view>

#include "linkclash/base/platform.hpp"

namespace linkclash::loader {

struct Traits {
  bool interposes = false;       ///< A reference takes the first definition in scope, whatever it was linked against.
  bool coalesces = false;        ///< Weak definitions are merged across the process.
  bool merges_unique = false;    ///< So are UNIQUE ones, even between libraries that were opened locally.
  bool checks_versions = false;  ///< A library must define the symbol versions that its users need.
  bool has_tls_surplus = false;  ///< Libraries opened later get some static TLS, and a tunable adds to it.
  bool guards_stack = false;     ///< Some releases refuse a library that wants an executable stack.
  bool reuses_by_base_name = false;  ///< Any loaded file of a name answers for it, wherever it came from.
  std::string_view triple;           ///< How a target triple ends.
  std::string_view missing_symbol_complaint;
  std::string_view system;  ///< "Linux"
  std::string_view static_tls_complaint;
  std::string_view hiding_flag;  ///< What keeps an archive's symbols private, up to the archive's name.
  /// The loader's own words for a library that it cannot find.
  std::string (*missing_library_complaint)(std::string_view name) = nullptr;
};

const Traits& traits_of(const Platform& platform);

}  // namespace linkclash::loader
