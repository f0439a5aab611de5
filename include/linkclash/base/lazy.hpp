// Internal. A costly value, computed by the first thread that asks.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace linkclash {

template <typename Value>
class Lazy {
 public:
  /// If `compute` throws, the next call tries again.
  template <typename Compute>
  Value& get(const Compute& compute) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_.emplace(compute());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;  // NOLINT(bugprone-unchecked-optional-access): `ready_` guards it.
  }

 private:
  mutable std::atomic<bool> ready_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace linkclash
