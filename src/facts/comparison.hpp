// What the comparisons of one meeting have in common. Each looks for its kinds of mismatch, and adds them to `found`.
#pragma once

#include <unordered_map>

#include "linkclash/facts/mismatches.hpp"

namespace linkclash::facts {

/// Symbols, each with a sentence on how its two definitions differ.
using Differences = std::vector<std::pair<Name, std::string>>;

struct Comparison {
  const Context& context;
  const process::Process& process;
  const Meeting& meeting;
  std::vector<const Diversion*> functions;
  std::vector<const Diversion*> variables;
  std::unordered_map<Name, const Diversion*> by_name;
  std::vector<Mismatch> found;

  /// Adds one mismatch for all of the symbols, if there are any. The one that code most surely reaches goes first.
  void add(Mismatch::Kind kind, const Differences& differences);
  /// The places where the victim's live code uses the symbols, as many as are worth decoding.
  [[nodiscard]] const std::vector<Route>& uses_of(std::span<const Name> symbols) const;
};

void compare_meanings(Comparison& comparison);
void compare_variables(Comparison& comparison);
void compare_functions(Comparison& comparison);

}  // namespace linkclash::facts
