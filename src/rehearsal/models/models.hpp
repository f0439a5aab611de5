// What stands in for the C library, the basics of the C++ runtime, and CPython.
#pragma once

#include <string_view>

#include "linkclash/binary/object.hpp"

namespace linkclash::rehearsal {

class Binaries;
class World;
struct Page;
struct Value;

/// No symbol can have this name.
constexpr std::string_view tls_descriptor_function = "<TLS descriptor>";

/// The result of calling a function that is not evaluated, with the evaluator's current arguments.
Value call_model(World& world, Name function);
/// Whether a model is used although a file that could be evaluated defines the symbol.
bool replaces_definition(Name name, const binary::Object& definer);
/// Whether a function changes no register but that of its result.
bool preserves_registers(Name function);
/// Writes what is known of a variable into its first page.
void describe_variable(Name name, std::uint64_t address, Page& page, Binaries& binaries);

}  // namespace linkclash::rehearsal
