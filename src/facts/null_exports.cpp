#include "linkclash/facts/null_exports.hpp"

namespace linkclash::facts {

bool is_null(const binary::Symbol& symbol) {
  // A version's own name is an absolute symbol too, but no reference binds to it.
  return symbol.defined && symbol.absolute && symbol.value == 0 && symbol.name != symbol.version &&
         (symbol.type == binary::SymbolType::function || symbol.name.view().starts_with("_Z"));
}

const std::vector<Name>& null_exports(const Context& context, const loader::File& file) {
  return context.memo.of(&file, [&] {
    std::vector<Name> names;
    if (!file.in_target) return names;
    for (const binary::Symbol& symbol : file.object->symbols()) {
      if (is_null(symbol)) names.push_back(symbol.name);
    }
    return names;
  });
}

}  // namespace linkclash::facts
