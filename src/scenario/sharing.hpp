// Who can take whose references: the contests that follow from the loader's rules alone.
#pragma once

#include <span>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::scenario {

struct Capture {
  const loader::File* captor = nullptr;
  const loader::File* victim = nullptr;
};

/// Each file of the target that one of `offering` can take a reference from, once that one is global.
std::vector<Capture> captures_by(const facts::Context& context, std::span<const loader::File* const> offering);
/// The files that share a library's variable or table whenever they are in one process, however they were opened.
std::vector<Capture> unique_sharers(const facts::Context& context);

}  // namespace linkclash::scenario
