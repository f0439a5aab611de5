#include "linkclash/base/parallel.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "linkclash/base/run.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace linkclash {
namespace {

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;  // A container may use fewer cores than the machine has.
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// One call of parallel_for.
struct Batch {
  const std::function<void(std::size_t)>& work;
  std::size_t count;
  const Batch* parent;  ///< The batch whose work made this call.
  std::shared_ptr<Run> run = current_run();
  std::size_t started = 0;
  std::size_t finished = 0;
  std::size_t failed_index = 0;
  std::exception_ptr failure;
};

thread_local const Batch* current_batch = nullptr;

class Pool {
 public:
  unsigned size = usable_cores();

  ~Pool() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  void run(Batch& batch) {
    std::unique_lock lock(mutex_);
    hire();
    open_.push_back(&batch);
    changed_.notify_all();
    while (batch.finished < batch.count) {
      // A waiting caller helps only with its own work: any other might need a lock that it holds.
      if (!step(lock, &batch)) changed_.wait(lock);
    }
  }

 private:
  /// A container may allow fewer threads than it shows cores. The work gets done with any number.
  void hire() {
    try {
      while (!is_refused_ && workers_.size() + 1 < size) workers_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      is_refused_ = true;
    }
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      if (!step(lock, nullptr)) changed_.wait(lock);
    }
  }

  /// Runs one index of the oldest open batch that is `root` or nested in it; of any batch when `root` is null.
  bool step(std::unique_lock<std::mutex>& lock, const Batch* root) {
    const auto found = std::ranges::find_if(open_, [root](const Batch* batch) {
      while (batch != nullptr && batch != root) batch = batch->parent;
      return batch == root;
    });
    if (found == open_.end()) return false;
    Batch& batch = **found;
    const std::size_t index = batch.started++;
    if (batch.started == batch.count) open_.erase(found);

    lock.unlock();
    const Batch* outer = current_batch;
    current_batch = &batch;
    std::exception_ptr failure;
    try {
      const RunScope scope(batch.run);
      batch.work(index);
    } catch (...) {
      failure = std::current_exception();
    }
    current_batch = outer;
    lock.lock();

    if (failure && (!batch.failure || index < batch.failed_index)) {
      batch.failure = std::move(failure);
      batch.failed_index = index;
    }
    if (++batch.finished == batch.count) changed_.notify_all();
    return true;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Batch*> open_;
  std::vector<std::thread> workers_;
  bool is_refused_ = false;
  bool stopping_ = false;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

}  // namespace

void set_jobs(unsigned count) { pool().size = count == 0 ? usable_cores() : count; }

unsigned jobs() { return pool().size; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count < 2 || jobs() == 1) {
    for (std::size_t index = 0; index < count; ++index) work(index);
    return;
  }
  Batch batch{work, count, current_batch};
  pool().run(batch);
  if (batch.failure) std::rethrow_exception(batch.failure);
}

}  // namespace linkclash
