// Internal. A finding, with what it takes to recognise it in a log or to set it off.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "linkclash/grade/trials.hpp"
#include "linkclash/linkclash.hpp"

namespace linkclash::diagnose {

/// One side of a clash: a package, or a file that belongs to none.
struct Party {
  std::string name;
  std::vector<std::string> binaries;  ///< Real paths of those that the finding names.
  std::vector<std::string> modules;   ///< Its top-level modules.
};

/// One item of an order.
struct Step {
  enum class Kind : std::uint8_t { import_module, open_library, run_program };

  Kind kind = Kind::import_module;
  std::string name;  ///< A module, or a real path.
  bool global = false;

  friend bool operator==(const Step&, const Step&) = default;
};

/// Whether the user's code does what a finding describes.
enum class Use : std::uint8_t { unknown, triggered, avoided };

struct Suspect {
  Finding finding;
  Use use = Use::unknown;
  std::vector<Party> parties;      ///< The one whose symbols win comes first.
  std::vector<std::string> shown;  ///< Real paths of the files that the finding's chains end in.
  std::vector<Step> bad;           ///< What sets it off.
  std::vector<Step> safe;
};

/// Every finding of the environment, and of `scripts` if there are any, the most severe first.
std::vector<Suspect> gather_suspects(grade::Trials& trials, const grade::Drafts& general,
                                     const std::vector<const process::Entry*>& scripts);

}  // namespace linkclash::diagnose
