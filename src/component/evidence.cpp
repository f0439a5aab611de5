#include "linkclash/component/evidence.hpp"

#include <array>

#include "linkclash/base/text.hpp"
#include "linkclash/base/version.hpp"

namespace linkclash::component {

bool has_constant(const binary::Object& object, std::string_view text) {
  return std::ranges::any_of(object.constant_data(), [&](std::string_view data) { return contains(data, text); });
}

bool is_own_definition(const binary::Symbol& symbol) {
  static constexpr std::array<std::string_view, 10> from_linker = {
      "_init",         "_fini",       "_end",       "_edata",  "__bss_start",
      "__bss_start__", "__bss_end__", "_bss_end__", "__end__", "_etext"};
  return symbol.defined && symbol.linkage == binary::Linkage::global && !symbol.absolute && !symbol.reexported &&
         (symbol.uses & binary::Use::copy) == 0 &&
         !(symbol.name.view().size() < 16 && has(from_linker, symbol.name.view()));
}

bool same_abi(const ruleset::Library& library, std::string_view one, std::string_view other) {
  const auto count = static_cast<std::size_t>(library.stable_parts);
  return Version(one).release(count) == Version(other).release(count);
}

std::vector<std::string_view> affordable_hidden_definitions(const binary::Object& object) {
  constexpr std::size_t largest = 64 << 20;
  return object.content().size() <= largest ? object.hidden_definitions() : std::vector<std::string_view>();
}

}  // namespace linkclash::component
