// What a symbol's name says about the library that it comes from.
#pragma once

#include <string_view>

namespace linkclash::component {

struct Scope {
  /// The outermost C++ namespace or class, or a C name up to its first underscore. Empty for names that say nothing:
  /// those with no prefix, and those of the language, the compiler and Python's binding tools.
  std::string_view name;
  bool is_template = false;
};

Scope scope_of(std::string_view symbol);

}  // namespace linkclash::component
