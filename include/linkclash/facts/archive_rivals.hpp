// Internal. The symbols that a link took from one archive although another on its line defines them otherwise.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct ArchiveRivalry {
  const buildtree::Product* target = nullptr;
  std::string winner;
  std::string loser;
  bool is_exact = false;  ///< The link line is known, and not pieced together.
  std::set<Name> symbols;
  Name example;
  const buildtree::Member* used = nullptr;  ///< These two define `example`.
  const buildtree::Member* ignored = nullptr;
  const buildtree::Member* misled = nullptr;  ///< A linked member of the losing archive that refers to it, or null.
};

/// One for each target and each two of its archives.
std::vector<ArchiveRivalry> archive_rivalries(const Context& context);

}  // namespace linkclash::facts
