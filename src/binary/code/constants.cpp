#include "linkclash/binary/constants.hpp"

#include "../damage.hpp"
#include "encodings.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/code.hpp"
#include "linkclash/binary/references.hpp"
#include "referrers.hpp"
#include "walker.hpp"

namespace linkclash::binary {

std::vector<std::uint64_t> users_of(const Object& object, std::string_view text) {
  if (!code::Walker::can_walk(object)) return {};
  return empty_if_damaged([&] { return code::functions_using(object, text); });
}

std::vector<std::uint64_t> users_of(const Object& object, std::span<const Name> symbols) {
  if (!code::Walker::can_walk(object)) return {};
  return empty_if_damaged([&] {
    std::vector<std::uint64_t> users = code::functions_at(object, code::callers_of(object, symbols));
    // The unwind table lists the linker's stubs as one function, which starts with at most this much of other code.
    constexpr std::uint64_t before_stubs = 32;
    std::erase_if(users, [&](std::uint64_t start) {
      return code::stub_slot(object.image(), object.header().arch, start + before_stubs) != 0;
    });
    return users;
  });
}

std::vector<std::uint64_t> users_of(const Object& object, std::uint64_t address) {
  if (!code::Walker::can_walk(object)) return {};
  return empty_if_damaged([&] { return code::functions_at(object, code::referrers(object, std::array{address})); });
}

std::vector<std::uint64_t> constants_in(const Object& object, std::uint64_t function) {
  constexpr std::uint64_t most_bytes = 8 << 10;
  if (!code::Walker::can_walk(object)) return {};
  return empty_if_damaged([&] {
    const Image& image = object.image();
    const std::uint64_t listed_end = image.function_around(function).value_or(FunctionRange()).end;
    code::Decoder decoder(object.header().arch, code::Detail::exact);
    std::vector<std::uint64_t> constants;
    for (std::uint64_t address = function; address < std::min(listed_end, function + most_bytes);) {
      const code::Instruction instruction = decoder.decode(image.memory().code_at(address), address);
      for (const code::Step& step : instruction.steps) {
        for (const code::Operand& operand : {step.target, step.left, step.right}) {
          const bool is_absolute = operand.kind == code::Operand::Kind::in_memory && operand.base == code::no_register;
          if (is_absolute || operand.kind == code::Operand::Kind::constant) add_once(constants, operand.number);
        }
      }
      address = std::max(instruction.next, address + 1);
    }
    std::vector<std::uint64_t> callees;
    for (const std::uint64_t callee : references_of(object, function, most_bytes).calls) add_once(callees, callee);
    for (const std::uint64_t callee : callees) {
      const auto returned = returned_constant(object, {.value = callee, .type = SymbolType::function, .defined = true});
      if (returned) add_once(constants, *returned);
    }
    return constants;
  });
}

}  // namespace linkclash::binary
