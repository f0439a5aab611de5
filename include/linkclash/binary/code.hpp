// Internal. Facts that take decoding x86-64 or aarch64 instructions. Other architectures give empty answers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// Where loading the file turns on flush-to-zero and leaves it on: "an initialiser", or a module's init function.
std::optional<std::string> flush_to_zero_source(const Object& object);

/// What the code reached from a file's initialisers does with symbols that the loader binds. Each list is sorted.
struct Initialisation {
  std::vector<Name> destroyed_at_exit;  ///< Objects whose address is passed to __cxa_atexit.
  std::vector<Name> addressed;          ///< Objects whose address is taken.
  std::vector<Name> called;
};
/// With `concerning`, decodes only the code that leads to those symbols' slots, which in a large file is far quicker.
Initialisation initialisation(const Object& object, std::span<const Name> concerning = {});

/// What a destructor would release a second time, least harmful first.
enum class Holds : std::uint8_t { nothing, unknown, memory };

/// How the initialisers set up an exported object whose destructor they register.
struct Construction {
  Name object;
  Holds holds = Holds::unknown;
};
/// `concerning` is as for initialisation().
std::vector<Construction> constructions(const Object& object, std::span<const Name> concerning = {});

/// The dynamic symbols that a function calls or addresses through the PLT or GOT, itself or by way of the functions
/// that it calls directly, down to `depth` calls.
std::vector<Name> symbols_used_by(const Object& object, const Symbol& function, int depth = 2);

/// The number or address that a function always returns, when it calls nothing.
std::optional<std::uint64_t> returned_constant(const Object& object, const Symbol& function);

}  // namespace linkclash::binary
