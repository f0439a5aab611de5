// Internal. The smallest change of versions that removes an environment's errors and adds none.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "linkclash/audit/audit.hpp"

namespace linkclash::audit {

struct VersionChange {
  std::string package;
  std::string from;  ///< Empty for a package that the change adds.
  std::string to;
};

struct Pins {
  bool resolved = false;
  std::vector<VersionChange> changes;  ///< Empty unless resolved.
  std::vector<std::string> tried;      ///< "h5py 3.9.0: nothing is left"
  std::vector<std::string> lingering;  ///< The warnings that are left about the packages of an error.
  bool is_out_of_budget = false;
};

struct PinSearch {
  Options options;
  std::size_t most_installs = 0;
  Severity least = Severity::error;  ///< What counts as an error.
  /// The errors and warnings of an audit that has been run, by the user's configuration.
  std::function<std::vector<Finding>(Audit&)> findings_of;
  std::function<void(const std::string&)> show_progress;
};

/// The audit has been run, and holds one environment of wheels. Throws Error when the index cannot be asked.
Pins find_pins(Audit& audit, const PinSearch& search);

}  // namespace linkclash::audit
