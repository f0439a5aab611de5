// Internal. Variables that point one copy of a library at the plug-ins or the data of another.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct Setting {
  std::string value;
  std::string origin;                    ///< "cv2/config-3.py:14", an activation script, or "the environment".
  const loader::File* served = nullptr;  ///< The copy that it was made for; null when the files do not show it.
};

/// As the process ends up with it, after the activation scripts of a conda environment.
Setting setting_of(const Context& context, const process::Process& process, const ruleset::SteeringVariable& variable);

/// The files that hold a copy of the variable's library.
const std::vector<const loader::File*>& copies_steered_by(const Context& context,
                                                          const ruleset::SteeringVariable& variable);

}  // namespace linkclash::facts
