// What glibc's loader wrote about one process under LD_DEBUG=files,bindings.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "linkclash/diagnose/patterns.hpp"
#include "linkclash/diagnose/suspect.hpp"

namespace linkclash::diagnose {

struct TracedBinding {
  std::string from;
  std::string to;
  std::string symbol;
};

/// Paths are real ones.
struct Trace {
  std::set<std::string> files;
  std::vector<TracedBinding> bindings;  ///< The first between each two files, and each of a wanted symbol.
};

Trace read_trace(std::string_view text, const std::set<std::string, std::less<>>& wanted_symbols);
/// Words for what the trace shows of the finding; empty when the loader did not do what the finding says.
std::string sighting(const Trace& trace, const Suspect& suspect, Proof::Trace proof);

}  // namespace linkclash::diagnose
