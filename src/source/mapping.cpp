// Touching a mapped page past the end of a file that has shrunk raises SIGBUS, in whichever reader gets there first.
// The handler puts zeros in the page's place and marks the mapping. Readers check all that they read, so they carry on
// as with any corrupt file, and the audit asks truncated_files() at its end.
#include "mapping.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <set>
#include <vector>

#include "linkclash/base/error.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::source {
namespace {

/// Slots are reused and never freed, so that the handler can walk them without a lock.
struct Slot {
  std::atomic<char*> begin = nullptr;
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> truncated = false;
  std::string path;
  Slot* next = nullptr;
};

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
    slot.path = path;
    slot.begin = begin;
    slot.size = size;
    return slot;
  }

  void remove(Slot& slot) {
    const std::scoped_lock lock(mutex_);
    ::munmap(slot.begin, slot.size.exchange(0));
    if (slot.truncated.exchange(false)) truncated_.insert(slot.path);
    unused_.push_back(&slot);
  }

  std::vector<std::string> truncated() {
    const std::scoped_lock lock(mutex_);
    for (const Slot* slot = first_; slot != nullptr; slot = slot->next) {
      if (slot->truncated) truncated_.insert(slot->path);
    }
    return {truncated_.begin(), truncated_.end()};
  }

 private:
  Mappings() {
    struct sigaction action{};
    action.sa_sigaction = [](int, siginfo_t* fault, void*) { instance().on_fault(fault->si_addr); };
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, &previous_);
  }

  void on_fault(const void* address) {
    for (Slot* slot = first_; slot != nullptr; slot = slot->next) {
      const std::size_t size = slot->size;
      char* const begin = slot->begin;
      const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin);
      if (offset >= size) continue;
      const std::size_t kept = offset - (offset % page_size_);
      slot->truncated = true;
      constexpr int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
      if (::mmap(begin + kept, size - kept, PROT_READ, flags, -1, 0) != MAP_FAILED) return;
    }
    ::sigaction(SIGBUS, &previous_, nullptr);  // Not ours to mend.
    static_cast<void>(::raise(SIGBUS));
  }

  std::size_t page_size_ = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  struct sigaction previous_{};
  std::atomic<Slot*> first_ = nullptr;
  std::mutex mutex_;
  std::vector<Slot*> unused_;
  std::set<std::string> truncated_;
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

std::vector<std::string> truncated_files() { return Mappings::instance().truncated(); }

}  // namespace linkclash::source
