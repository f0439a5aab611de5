// Touching a mapped page past the end of a file that has shrunk raises SIGBUS, in whichever reader gets there first.
// The handler puts zeros in the page's place and marks the mapping. Readers check all that they read, so they carry on
// as with any corrupt file, and the audit asks truncated_files() at its end. The handler is in place only while
// something is mapped, and passes any other fault on to the one that it replaced.
#include "mapping.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <vector>

#include "linkclash/base/error.hpp"
#include "linkclash/base/run.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::source {
namespace {

/// Slots are reused and never freed, so that the handler can walk them without a lock.
struct Slot {
  std::atomic<char*> begin = nullptr;
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> truncated = false;
  std::string path;
  std::shared_ptr<Run> run;
  Slot* next = nullptr;
};

void record(Run& run, std::string file) {
  const std::scoped_lock lock(run.mutex);
  run.truncated.insert(std::move(file));
}

class Mappings {
 public:
  static Mappings& instance() {
    static auto* const mappings = new Mappings;  // Never destroyed: static objects may still hold a mapping at exit.
    return *mappings;
  }

  Slot& add(char* begin, std::size_t size, const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (unused_.empty()) {
      unused_.push_back(new Slot{.next = first_});
      first_ = unused_.back();
    }
    Slot& slot = *unused_.back();
    unused_.pop_back();
    if (in_use_++ == 0) install();
    slot.path = path;
    slot.run = current_run();
    slot.begin = begin;
    slot.size = size;
    return slot;
  }

  void remove(Slot& slot) {
    const std::scoped_lock lock(mutex_);
    ::munmap(slot.begin, slot.size.exchange(0));
    if (slot.truncated.exchange(false)) record(*slot.run, slot.path);
    slot.run.reset();
    unused_.push_back(&slot);
    if (--in_use_ == 0) restore();
  }

  /// Records the truncated files that are still mapped.
  void flush() {
    const std::scoped_lock lock(mutex_);
    for (const Slot* slot = first_; slot != nullptr; slot = slot->next) {
      if (slot->truncated) record(*slot->run, slot->path);
    }
  }

 private:
  static void handle(int signal, siginfo_t* fault, void* context) {
    if (!instance().mend(fault->si_addr)) instance().pass_on(signal, fault, context);
  }

  void install() {
    if (std::exchange(is_installed_, true)) return;
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    ::sigaction(SIGBUS, &action, &previous_);
  }

  /// A handler that was put over this one may pass faults on to it, so then both stay.
  void restore() {
    struct sigaction current{};
    ::sigaction(SIGBUS, nullptr, &current);
    if (current.sa_sigaction != handle) return;
    ::sigaction(SIGBUS, &previous_, nullptr);
    is_installed_ = false;
  }

  void pass_on(int signal, siginfo_t* fault, void* context) const {
    if (previous_.sa_handler == SIG_DFL || previous_.sa_handler == SIG_IGN) {
      ::sigaction(SIGBUS, &previous_, nullptr);
      static_cast<void>(::raise(SIGBUS));
    } else if ((previous_.sa_flags & SA_SIGINFO) != 0) {
      previous_.sa_sigaction(signal, fault, context);
    } else {
      previous_.sa_handler(signal);
    }
  }

  bool mend(const void* address) {
    for (Slot* slot = first_; slot != nullptr; slot = slot->next) {
      const std::size_t size = slot->size;
      char* const begin = slot->begin;
      const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin);
      if (offset >= size) continue;
      const std::size_t kept = offset - (offset % page_size_);
      slot->truncated = true;
      constexpr int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
      if (::mmap(begin + kept, size - kept, PROT_READ, flags, -1, 0) != MAP_FAILED) return true;
    }
    return false;
  }

  std::size_t page_size_ = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  struct sigaction previous_{};
  std::atomic<Slot*> first_ = nullptr;
  std::mutex mutex_;
  std::vector<Slot*> unused_;
  std::size_t in_use_ = 0;
  bool is_installed_ = false;
};

}  // namespace

Blob map_file(const Descriptor& file, std::size_t size, const std::string& path) {
  if (size == 0) return {};
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (address == MAP_FAILED) fail("cannot be mapped: ", system_message(errno));
  auto* begin = static_cast<char*>(address);
  Slot& slot = Mappings::instance().add(begin, size, path);
  return {{begin, size}, std::shared_ptr<Slot>(&slot, [](Slot* used) { Mappings::instance().remove(*used); })};
}

std::vector<std::string> truncated_files() {
  Mappings::instance().flush();
  const std::shared_ptr<Run> run = current_run();
  const std::scoped_lock lock(run->mutex);
  return {run->truncated.begin(), run->truncated.end()};
}

void note_truncated(std::string_view display, std::string_view cause) {
  record(*current_run(), concat(display, " (", cause, ')'));
}

}  // namespace linkclash::source
