// What the registers show of the arguments of a call that is about to be made.
#pragma once

#include "linkclash/binary/call_sites.hpp"
#include "machine.hpp"
#include "referrers.hpp"

namespace linkclash::binary::code {

inline CallSite site_of(const Object& object, std::uint64_t function, const Machine& machine) {
  CallSite site{function};
  for (std::size_t index = 0; index < site.arguments.size(); ++index) {
    const Value& value = machine.argument(index);
    site.arguments.at(index) = {
        .number = value.kind == Value::Kind::constant ? std::optional(value.number) : std::nullopt,
        .set_bits = value.known_ones(),
        .text = text_at(object, value.address()),
        .is_handed_in = value.kind == Value::Kind::object && value.origin <= origin_of_argument(5)};
  }
  return site;
}

}  // namespace linkclash::binary::code
