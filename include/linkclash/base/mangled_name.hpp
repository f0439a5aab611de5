// Internal. What the start of a symbol's name shows, read far more cheaply than by demangling it.
#pragma once

#include <string_view>

namespace linkclash {

struct MangledName {
  bool is_cxx = false;
  /// The outermost namespace or class, as "llvm" or "std". A vtable or a function's static counts as its owner's.
  std::string_view scope;
  bool is_template = false;  ///< An instance of a template, or a member of one.
  /// Of the C++ standard library, the compiler's support code or the linker, and so of no library in particular.
  bool is_toolchain = false;
};

/// Follows the Itanium C++ ABI. Takes a name without Mach-O's extra underscore.
MangledName read_mangled_name(std::string_view symbol);

}  // namespace linkclash
