#include "linkclash/base/name.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <memory_resource>
#include <mutex>
#include <vector>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

std::atomic<std::uint32_t> next_id = 1;

/// An open-addressed table. There are many, so that threads seldom wait for the same one.
class Shard {
 public:
  const Name::Entry* intern(std::string_view text, std::uint64_t hash) {
    const std::scoped_lock lock(mutex_);
    if (2 * count_ >= slots_.size()) grow();
    Slot* slot = first_slot(hash);
    for (; slot->entry != nullptr; slot = next_slot(slot)) {
      if (slot->hash == hash && text == std::string_view(reinterpret_cast<char*>(slot->entry + 1), slot->entry->size)) {
        return slot->entry;
      }
    }
    void* memory = arena_.allocate(sizeof(Name::Entry) + text.size(), alignof(Name::Entry));
    *slot = {hash, new (memory) Name::Entry{next_id++, static_cast<std::uint32_t>(text.size())}};
    std::memcpy(slot->entry + 1, text.data(), text.size());
    ++count_;
    return slot->entry;
  }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    Name::Entry* entry = nullptr;
  };

  Slot* first_slot(std::uint64_t hash) { return &slots_[hash & (slots_.size() - 1)]; }
  Slot* next_slot(Slot* slot) { return slot == &slots_.back() ? slots_.data() : slot + 1; }

  void grow() {
    std::vector<Slot> old(slots_.empty() ? 16 : slots_.size() * 2);
    old.swap(slots_);
    for (const Slot& moved : old) {
      if (moved.entry == nullptr) continue;
      Slot* slot = first_slot(moved.hash);
      while (slot->entry != nullptr) slot = next_slot(slot);
      *slot = moved;
    }
  }

  std::mutex mutex_;
  std::vector<Slot> slots_;
  std::size_t count_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
};

}  // namespace

Name::Name(std::string_view text) {
  if (text.empty()) return;
  // Never destroyed: static names outlive any order of destruction, and exit is quicker.
  static auto& shards = *new std::array<Shard, 256>;
  const std::uint64_t hash = stable_hash(text);
  entry_ = shards[hash >> 56].intern(text, hash);
}

std::uint32_t Name::id_limit() { return next_id; }

}  // namespace linkclash
