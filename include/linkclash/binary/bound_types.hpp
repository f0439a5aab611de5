// Internal. The types that an extension module gives to Python.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// How a binding library registers a C++ type: it fills a record, and hands that to one function.
struct Registrar {
  std::string_view text;       ///< Part of a string that only that function uses.
  std::uint8_t local_bit = 0;  ///< In the record's byte of flags: it keeps the type out of the shared table.
};

/// The mangled names of the types that are registered for every module to see, as "8ObjSense".
std::set<std::string_view> shared_types(const Object& object, const Registrar& registrar);

/// The size of an instance of the Python type with this full name, if the file holds its type object or its spec.
std::optional<std::uint32_t> instance_size(const Object& object, std::string_view type);

}  // namespace linkclash::binary
