#include "roots.hpp"

#include "../damage.hpp"
#include "../elf/format.hpp"
#include "linkclash/binary/python_module.hpp"
#include "linkclash/binary/references.hpp"
#include "walker.hpp"

namespace linkclash::binary::code {
namespace {

struct DefinitionFinder final : Observer {
  void on_call(const Value& callee, const Machine& machine) override {
    if (callee.slot != nullptr && callee.slot->symbol == "PyModuleDef_Init") definition = machine.argument(0).address();
  }

  std::uint64_t definition = 0;
};

}  // namespace

std::vector<std::uint64_t> exec_functions(const Object& object, std::uint64_t init_function) {
  constexpr std::uint32_t py_mod_exec = 2, largest_slot_id = 15;
  constexpr std::uint64_t slot_size = 16, max_slots = 16;
  DefinitionFinder finder;
  Walker(object, {.depth = 0, .instructions = 100}).walk({init_function}, finder);
  if (finder.definition == 0) return {};
  std::vector<std::uint64_t> functions;
  // The offset of m_slots, which is larger in a free-threaded build.
  for (const std::uint64_t field : {72, 88}) {
    const std::uint64_t address = object.image().pointer_at(finder.definition + field);
    const Bytes slots = address != 0 ? object.image().memory().at(address) : Bytes();
    for (std::uint64_t at = 0; at < max_slots * slot_size && slots.holds(at, slot_size); at += slot_size) {
      const auto id = slots.read<std::uint32_t>(at);
      if (id == 0 || id > largest_slot_id) break;
      if (id == py_mod_exec) functions.push_back(object.image().pointer_at(address + at + 8));
    }
  }
  return functions;
}

}  // namespace linkclash::binary::code

namespace linkclash::binary {

std::vector<std::uint64_t> initialisers(const Object& object) {
  return empty_if_damaged([&] { return object.image().initialisers(); });
}

std::vector<std::uint64_t> module_functions(const Object& object) {
  return empty_if_damaged([&] {
    std::vector<std::uint64_t> functions;
    for (const Symbol& symbol : object.symbols()) {
      if (!symbol.defined || !is_module_entry_point(symbol.name)) continue;
      functions.push_back(symbol.value);
      for (const std::uint64_t function : code::exec_functions(object, symbol.value)) functions.push_back(function);
    }
    return functions;
  });
}

std::uint64_t entry_point(const Object& object) {
  if (object.header().kind != ObjectKind::executable) return 0;
  if (object.header().format == Format::elf) return Bytes(object.content()).read<std::uint64_t>(elf::entry_field);
  const std::vector<const Symbol*> main = object.definitions(Name("main"));
  return main.empty() ? 0 : main.front()->value;
}

}  // namespace linkclash::binary
