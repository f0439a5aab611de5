// Chooses the pairs of entries worth simulating, so that the work grows with the suspects and not with the square of
// the packages.
#pragma once

#include <span>
#include <vector>

#include "linkclash/check/check.hpp"

namespace linkclash::check {

struct Pair {
  const process::Entry* one = nullptr;  ///< The program, if either is.
  const process::Entry* other = nullptr;
  Severity ceiling = Severity::error;  ///< Lower when the files do not show that the two ever meet.
};

std::vector<Pair> pairs_to_simulate(const Context& context, std::span<const Suspects> suspects);

inline Severity ceiling_of(const process::Entry& entry) {
  return entry.reach == process::Reach::certain ? Severity::error : Severity::warning;
}

}  // namespace linkclash::check
