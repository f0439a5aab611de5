// Internal. What belongs to one audit, although no call passes it along. Two audits in one process share none of it.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "linkclash/base/limits.hpp"

namespace linkclash {

struct Run {
  Limits limits;
  std::mutex mutex;
  std::set<std::string> truncated;  ///< Guarded by `mutex`; see source::truncated_files.
};

/// That of this thread's innermost RunScope, or else the program's own.
std::shared_ptr<Run> current_run();

/// Makes a run the current one of this thread, and of the work that it gives to parallel_for.
class RunScope {
 public:
  explicit RunScope(std::shared_ptr<Run> run = std::make_shared<Run>());
  RunScope(const RunScope&) = delete;
  RunScope& operator=(const RunScope&) = delete;
  ~RunScope();

 private:
  friend std::shared_ptr<Run> current_run();

  std::shared_ptr<Run> run_;
  const RunScope* outer_;
};

}  // namespace linkclash
