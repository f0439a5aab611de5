// A module's set-up can be a megabyte of code. The constant arguments of a call are set just before it, so only those
// instructions are decoded, in a row and whatever branches are among them.
#include <algorithm>

#include "../damage.hpp"
#include "arguments.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/call_sites.hpp"
#include "referrers.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Decoder;
using code::Flow;
using code::Instruction;
using code::Operand;
using code::Step;

/// Passes each call from a little before each place to a little after it to `see`.
template <typename See>
void for_calls_near(const Object& object, const std::vector<std::uint64_t>& places, const See& see) {
  constexpr std::uint64_t before = 256, after = 64;
  const Image& image = object.image();
  Decoder decoder(object.header().arch);
  code::Machine machine(image, decoder.convention());
  std::uint64_t address = 0;
  for (const std::uint64_t place : places) {
    const std::uint64_t function = image.function_around(place).value_or(FunctionRange()).start;
    // Decoding that starts within an x86 instruction falls into step after a few more.
    if (const std::uint64_t start = std::max(function, (place - std::min(place, before)) & ~std::uint64_t{3});
        start > address) {
      address = start;
      machine = code::Machine(image, decoder.convention());
    }
    while (address < place + after && !image.memory().code_at(address).empty()) {
      const Instruction instruction = decoder.decode(image.memory().code_at(address), address);
      if (instruction.flow == Flow::call) see(instruction, code::site_of(object, function, machine));
      for (const Step& step : instruction.steps) machine.run(step);
      if (instruction.flow == Flow::call) machine.return_from_call();
      address = std::max(instruction.next, address + 1);
    }
  }
}

}  // namespace

std::vector<CallSite> calls_of_user_of(const Object& object, std::string_view text) {
  if (!code::Walker::can_walk(object)) return {};
  return empty_if_damaged([&] {
    const std::vector<std::uint64_t> callees = code::functions_using(object, text);
    std::vector<CallSite> sites;
    for_calls_near(object, code::referrers(object, callees), [&](const Instruction& call, const CallSite& site) {
      if (call.destination.kind == Operand::Kind::constant && has(callees, call.destination.number))
        sites.push_back(site);
    });
    return sites;
  });
}

std::vector<CallSite> calls_given(const Object& object, std::string_view text) {
  if (!code::Walker::can_walk(object)) return {};
  return empty_if_damaged([&] {
    const auto is_text = [text](const Argument& argument) { return contains(argument.text, text); };
    std::vector<CallSite> sites;
    for_calls_near(object, code::referrers(object, code::strings_with(object, text)),
                   [&](const Instruction& /*call*/, const CallSite& site) {
                     if (std::ranges::any_of(site.arguments, is_text)) sites.push_back(site);
                   });
    return sites;
  });
}

}  // namespace linkclash::binary
