// Internal. Which stage is running, and how long each took.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace linkclash {

struct Timing {
  std::string stage;
  double seconds = 0;
};

/// Times a stage, for as long as it lives. Stages may overlap.
class StageTimer {
 public:
  explicit StageTimer(std::string stage);
  ~StageTimer();
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;

 private:
  std::string stage_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The total for each stage, in the order that they first ended.
std::vector<Timing> timings();
/// `listener` is told as each stage begins, by one thread at a time.
void on_stage(std::function<void(std::string_view)> listener);

}  // namespace linkclash
