#include "linkclash/base/mangled_name.hpp"

#include <array>
#include <charconv>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void skip_any(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

/// An identifier is written as its length and then its text.
std::string_view take_identifier(std::string_view& text) {
  std::size_t length = 0;
  const char* start = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  text.remove_prefix(static_cast<std::size_t>(start - text.data()));
  const std::string_view identifier = text.substr(0, length);
  text.remove_prefix(identifier.size());
  return identifier;
}

void skip_special_prefix(std::string_view& text) {
  if (take(text, "Th") || take(text, "Tv") || take(text, "Tc")) {  // A thunk, and its offsets.
    skip_any(text, "hvn0123456789_");
  } else if (text.size() > 1 && (text.front() == 'T' || text.front() == 'G')) {  // A vtable, type information or guard.
    text.remove_prefix(2);
    skip_any(text, "PKt");
  }
  skip_any(text, "Z");
}

}  // namespace

MangledName read_mangled_name(std::string_view symbol) {
  if (!take(symbol, "_Z")) {
    constexpr auto of_linker = std::to_array<std::string_view>({"_init", "_fini", "_end", "_edata", "_etext"});
    return {.is_toolchain = symbol.starts_with("__") || symbol.starts_with("_Unwind_") || has(of_linker, symbol)};
  }
  MangledName name{.is_cxx = true};
  skip_special_prefix(symbol);
  const bool is_nested = take(symbol, "N");
  if (is_nested) skip_any(symbol, "rVKRO");
  skip_any(symbol, "L");
  if (take(symbol, "S")) {  // St is std::, and Sa, Ss and the like are its commonest templates.
    name.scope = "std";
    name.is_template = !take(symbol, "t");
    take_identifier(symbol);
  } else {
    name.scope = take_identifier(symbol);
  }
  while (is_nested && !take_identifier(symbol).empty()) skip_any(symbol, "B");
  if (symbol.starts_with('C') && symbol.size() > 1) symbol.remove_prefix(2);
  name.is_template = name.is_template || symbol.starts_with('I');
  // With no scope it is a global operator, or the type information of a built-in type.
  name.is_toolchain = name.scope.empty() || name.scope == "std" || name.scope.starts_with("__");
  return name;
}

}  // namespace linkclash
