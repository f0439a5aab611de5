#include "linkclash/base/run.hpp"

#include <utility>

namespace linkclash {
namespace {

thread_local const RunScope* innermost = nullptr;

}  // namespace

std::shared_ptr<Run> current_run() {
  if (innermost != nullptr) return innermost->run_;
  static const auto programs_own = std::make_shared<Run>();
  return programs_own;
}

RunScope::RunScope(std::shared_ptr<Run> run) : run_(std::move(run)), outer_(std::exchange(innermost, this)) {}

RunScope::~RunScope() { innermost = outer_; }

}  // namespace linkclash
