// Internal. The functions that code hands to a library to call back, as a compiler does with a parallel region.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// For a symbol that takes a function, which argument that is, from 0.
using CallbackArgument = std::function<std::optional<std::size_t>(std::string_view symbol)>;

struct Callback {
  std::uint64_t function = 0;  ///< 0 when the code does not show it.
};

struct Calls {
  std::vector<Name> called;         ///< Through the PLT or GOT. Sorted.
  std::vector<Callback> callbacks;  ///< These are not entered.
  bool is_complete = false;         ///< The code could be decoded, and within the limit.
};

/// What these functions call, themselves or by way of the functions that they call directly.
Calls calls_from(const Object& object, const std::vector<std::uint64_t>& functions,
                 const CallbackArgument& argument_of);
/// The calls of just those functions, anywhere in the file, that hand over a callback.
Calls calls_beside_callbacks(const Object& object, const CallbackArgument& argument_of);

}  // namespace linkclash::binary
