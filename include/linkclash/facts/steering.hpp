// Internal. Variables that point one copy of a library at the plug-ins or the data of another.
#pragma once

#include <string>
#include <vector>

#include "linkclash/facts/context.hpp"

namespace linkclash::facts {

struct Setting {
  std::string value;
  std::string origin;  ///< "cv2/config-3.py:14", an activation script, or "the environment".
};

/// As the process ends up with it, after the activation scripts of a conda environment. The value is empty if unset.
Setting setting_of(const Context& context, const process::Process& process, const std::string& name);

/// The copy that a folder of plug-ins or data was made for; null when the files do not show it.
const loader::File* copy_served_by(const Context& context, const ruleset::SteeringVariable& variable,
                                   const std::string& folder);

/// The target's files that hold a copy of the variable's library.
const std::vector<const loader::File*>& copies_steered_by(const Context& context,
                                                          const ruleset::SteeringVariable& variable);

}  // namespace linkclash::facts
