#include "linkclash/binary/python_module.hpp"

#include <array>

#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary {
namespace {

constexpr auto prefixes = std::to_array<std::string_view>({"PyInit", "PyModExport"});

bool has_prefix(std::string_view symbol, std::string_view separator) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return symbol.starts_with(prefix) && symbol.substr(prefix.size()).starts_with(separator);
  });
}

}  // namespace

bool is_module_entry_point(std::string_view symbol) { return has_prefix(symbol, "_") || has_prefix(symbol, "U_"); }

bool defines_module(const Object& object, std::string_view name) {
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte > 127; })) {
    return std::ranges::any_of(object.symbols(),
                               [](const Symbol& symbol) { return symbol.defined && has_prefix(symbol.name, "U_"); });
  }
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return object.defines(Name(concat(prefix, '_', name))); });
}

bool may_import_more(const Object& object) {
  static const std::array names = {Name("PyImport_Import"), Name("PyImport_ImportModule"),
                                   Name("PyImport_ImportModuleLevel"), Name("PyImport_ImportModuleLevelObject")};
  return std::ranges::any_of(names, [&](Name name) { return object.imports(name); });
}

bool is_module(const Object& object, std::string_view path) {
  const std::string_view name = base_name(path);
  return defines_module(object, name.substr(0, name.find('.')));
}

}  // namespace linkclash::binary
