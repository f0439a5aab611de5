#include "linkclash/facts/abi_twins.hpp"

#include <algorithm>

#include "linkclash/base/demangle.hpp"
#include "linkclash/facts/meetings.hpp"

namespace linkclash::facts {
namespace {

using loader::File;

/// The signature as its source spells it. The old std::string has an abbreviation of its own.
std::string as_written(Name symbol) {
  std::string text = demangle(symbol);
  for (const std::string_view mark : {"__cxx11::", "[abi:cxx11]", "__1::"}) text = replace_all(text, mark, "");
  text = replace_all(text, " >", ">");
  return replace_all(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string");
}

/// Twins are spelt alike up to the first standard type or ABI tag.
std::string_view common_start(std::string_view symbol) {
  std::size_t end = symbol.size();
  for (const std::string_view mark : {"Ss", "St", "NS", "B5cxx11", "E"}) end = std::min(end, symbol.find(mark, 3));
  return symbol.substr(0, end);
}

Name twin_in(const File& library, Name missing) {
  const std::string_view start = common_start(missing);
  const std::string wanted = as_written(missing);
  std::size_t allowance = 2000;
  for (const binary::Symbol& symbol : library.object->symbols()) {
    if (!symbol.defined || symbol.name == missing || !symbol.name.view().starts_with(start)) continue;
    if (allowance-- == 0) break;
    // The variants of a constructor have one signature.
    if (as_written(symbol.name) == wanted && demangle(symbol.name) != demangle(missing)) return symbol.name;
  }
  return {};
}

}  // namespace

const std::vector<Name>& undefined_everywhere(const Context& context, const File& file) {
  return context.memo.of(&file, [&] {
    std::vector<Name> names;
    if (!file.in_target) return names;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (symbol.defined || symbol.uses != binary::call || symbol.linkage == binary::Linkage::weak) continue;
      if (symbol.version.empty() && symbol.name.view().starts_with("_Z") &&
          context.catalog.definers(symbol.name).empty() && !mangled(context, symbol.name).is_toolchain)
        names.push_back(symbol.name);
    }
    return names;
  });
}

std::optional<Twin> twin_of_other_abi(const Context& context, const loader::LinkMap& map, loader::Index object,
                                      std::span<const Name> symbols) {
  constexpr std::size_t most_tried = 4;
  for (const Name missing : symbols.first(std::min(symbols.size(), most_tried))) {
    if (!missing.view().starts_with("_Z")) continue;
    for (const loader::Index index : map.closure(object)) {
      const File& library = *map[index].file;
      if (library.object == nullptr || index == object) continue;
      const Name twin = context.memo.of(std::pair(&library, missing.id()), [&] { return twin_in(library, missing); });
      if (twin.empty() || library.object->defines(missing)) continue;
      if (contains(missing, "St3__1") != contains(twin, "St3__1"))
        return Twin{missing, twin, &library, "C++ standard libraries", "-stdlib"};
      return Twin{missing, twin, &library, "ABIs of std::string", "value of _GLIBCXX_USE_CXX11_ABI"};
    }
  }
  return std::nullopt;
}

}  // namespace linkclash::facts
