#include "linkclash/facts/providers.hpp"

namespace linkclash::facts {

loader::Index provider(const loader::LinkMap& map, loader::Index from, const binary::Symbol& symbol) {
  if (symbol.uses == 0 || (symbol.uses & binary::Use::copy) != 0) return symbol.defined ? from : loader::none;
  return map.bind(from, symbol).to;
}

loader::Index provider(const loader::LinkMap& map, loader::Index from, Name name) {
  const binary::Object* object = map[from].file->object;
  if (object == nullptr) return from;
  for (const binary::Symbol* symbol : object->definitions(name)) {
    if (symbol->uses != 0) return provider(map, from, *symbol);
  }
  return from;
}

}  // namespace linkclash::facts
