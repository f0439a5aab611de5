// The files that a command is asked to write. They are checked before the audit, and are never part of its input.
#pragma once

#include <string>
#include <vector>

namespace linkclash::cli {

/// Each method throws Error, which names the flag and the path.
class Outputs {
 public:
  /// Refuses a path that cannot be written, or that was added before.
  void add(const std::string& flag, const std::string& path);
  /// Refuses an output that is one of these files, or a file of one of these folders, by whatever link. A report may
  /// be added to such a folder, and may replace an earlier one.
  void keep_out_of(const std::vector<std::string>& inputs) const;

  [[nodiscard]] bool empty() const { return outputs_.empty(); }

 private:
  struct Output {
    std::string shown;  ///< With its flag.
    std::string real;
  };
  std::vector<Output> outputs_;
};

/// The paths that a target's name may stand for, as in "dir:root" and "oci-archive:image.tar:TAG".
std::vector<std::string> paths_in_target(const std::string& target);

}  // namespace linkclash::cli
