#include "scope.hpp"

#include <array>

#include "linkclash/base/mangled_name.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::component {
namespace {

/// Words that start unrelated functions in every project.
bool is_common_word(std::string_view word) {
  static constexpr std::array<std::string_view, 26> words = {
      "add", "call",  "check", "copy", "create", "deregister", "do",   "frame",   "free",
      "get", "has",   "init",  "is",   "load",   "make",       "new",  "parse",   "read",
      "set", "write", "to",    "run",  "module", "plugin",     "test", "register"};
  return has(words, word);
}

}  // namespace

Scope scope_of(std::string_view symbol) {
  // A dot marks a compiler's clone of a function, and Rust's names end in a hash.
  if (contains(symbol, ".") || (symbol.size() > 20 && symbol.substr(symbol.size() - 20).starts_with("17h"))) return {};
  const MangledName mangled = read_mangled_name(symbol);
  if (mangled.is_toolchain) return {};
  std::string_view name = mangled.is_cxx ? mangled.scope : symbol;
  if (!symbol.starts_with("_ZN")) {
    const std::size_t end = name.find('_');
    if (end == std::string_view::npos || symbol.starts_with("_ZL") || symbol.starts_with("_ZZ")) return {};
    name = name.substr(0, end);
  }
  if (name.size() < 2 || name.starts_with('_') || name.starts_with("Py") || is_common_word(name)) return {};
  return {name, mangled.is_template};
}

}  // namespace linkclash::component
