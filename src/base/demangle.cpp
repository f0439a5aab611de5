#include "linkclash/base/demangle.hpp"

#include "name_tree.hpp"

namespace linkclash {

std::string demangle(std::string_view symbol) {
  const NameTree tree(symbol);
  const std::string plain = tree.is_whole() ? spell(tree.root()) : "";
  return plain.empty() ? std::string(symbol) : plain;
}

void demangle_each(std::span<const std::string_view> symbols,
                   const std::function<void(std::string_view symbol, std::string_view plain)>& visit) {
  for (const std::string_view symbol : symbols) visit(symbol, demangle(symbol));
}

}  // namespace linkclash
