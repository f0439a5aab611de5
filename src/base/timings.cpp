#include "linkclash/base/timings.hpp"

#include <algorithm>
#include <mutex>

namespace linkclash {
namespace {

std::mutex mutex;
std::vector<Timing> totals;
std::function<void(std::string_view)> stage_listener;

}  // namespace

StageTimer::StageTimer(std::string stage) : stage_(std::move(stage)) {
  const std::scoped_lock lock(mutex);
  if (stage_listener) stage_listener(stage_);
}

StageTimer::~StageTimer() {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
  const std::scoped_lock lock(mutex);
  auto total = std::ranges::find(totals, stage_, &Timing::stage);
  if (total == totals.end()) total = totals.insert(total, {stage_});
  total->seconds += taken.count();
}

std::vector<Timing> timings() {
  const std::scoped_lock lock(mutex);
  return totals;
}

void on_stage(std::function<void(std::string_view)> listener) {
  const std::scoped_lock lock(mutex);
  stage_listener = std::move(listener);
}

}  // namespace linkclash
