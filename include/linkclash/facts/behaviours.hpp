// Internal. Compares what two builds of a function do, where compilers and their options make no difference.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "linkclash/binary/behaviour.hpp"
#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

/// What a function does itself; and the same with the functions that it calls, a few levels deep.
const binary::Behaviour& own_behaviour(const Context& context, const loader::File& file, std::uint64_t function);
const binary::Behaviour& deep_behaviour(const Context& context, const loader::File& file, std::uint64_t function);

/// An object that two functions lay out differently.
struct Disagreement {
  binary::Origin object = 0;  ///< 0 for a block that they allocate.
  std::int64_t one = 0;       ///< An offset that only the first uses, or the size of its block.
  std::int64_t other = 0;
};

/// Inlining and optimising can add or drop uses of fields, so a disagreement needs each side to use a field that the
/// other cannot be using.
std::optional<Disagreement> disagreement(const binary::Behaviour& one, const binary::Behaviour& other,
                                         std::span<const binary::Origin> objects);
/// Of two definitions of a function, about their arguments or about `objects`.
std::optional<Disagreement> disagreement(const Context& context, const loader::Definition& one,
                                         const loader::Definition& other, std::span<const binary::Origin> objects = {});

/// Whether the function reads, writes or passes on something that lies in the object.
bool uses(const binary::Behaviour& behaviour, binary::Origin object);

}  // namespace linkclash::facts
