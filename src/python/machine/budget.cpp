#include "analyser.hpp"

namespace linkclash::python {

bool Budget::spend(std::size_t steps) {
  run_->steps += static_cast<std::int64_t>(steps);
  run_->fuel -= static_cast<std::int64_t>(steps);
  return run_->fuel > 0;
}

void Budget::refuel(std::int64_t steps) {
  const std::int64_t granted = std::clamp<std::int64_t>(steps - run_->fuel, 0, run_->reserve);
  run_->fuel += granted;
  run_->reserve -= granted;
  std::string& problem = run_->module->module.problem;
  if (run_->reserve == 0 && granted > 0 && !run_->surveying && problem.empty())
    problem = "it computes too much to follow to its end";
}

}  // namespace linkclash::python
