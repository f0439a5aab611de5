#include "linkclash/base/name.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "linkclash/base/name_batch.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

std::atomic<std::uint32_t> next_id = 1;

/// Each thread fills a block of its own, so the names of one file lie together, in the order that checks read them.
Name::Entry* store(std::string_view text) {
  constexpr std::size_t block_entries = 8192;
  thread_local std::span<Name::Entry> unused;
  const std::size_t needed = 1 + ((text.size() + sizeof(Name::Entry) - 1) / sizeof(Name::Entry));
  if (unused.size() < needed) {
    const std::size_t count = std::max(needed, block_entries);
    unused = {new Name::Entry[count], count};
  }
  Name::Entry* entry = unused.data();
  unused = unused.subspan(needed);
  *entry = {next_id++, static_cast<std::uint32_t>(text.size())};
  std::memcpy(entry + 1, text.data(), text.size());
  return entry;
}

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
    *slot = {hash, store(text)};
    ++count_;
    return slot->entry;
  }

  /// Takes no lock: the address may be stale, which a prefetch does not mind.
  void prefetch(std::uint64_t hash) const {
    const std::uintptr_t address = table_address_ + ((hash & table_mask_) * sizeof(Slot));
    __builtin_prefetch(std::bit_cast<const void*>(address));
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
    table_address_ = reinterpret_cast<std::uintptr_t>(slots_.data());
    table_mask_ = slots_.size() - 1;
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
  std::atomic<std::uintptr_t> table_address_ = 0;
  std::atomic<std::size_t> table_mask_ = 0;
};

Shard& shard_of(std::uint64_t hash) {
  // Never destroyed: static names outlive any order of destruction, and exit is quicker.
  static auto& shards = *new std::array<Shard, 256>;
  return shards[hash >> 56];
}

}  // namespace

Name::Name(std::string_view text) {
  if (text.empty()) return;
  const std::uint64_t hash = stable_hash(text);
  entry_ = shard_of(hash).intern(text, hash);
}

std::vector<Name> intern_all(std::span<const std::string_view> texts) {
  constexpr std::size_t run = 16;
  std::vector<Name> names(texts.size());
  std::array<std::uint64_t, run> hashes{};
  for (std::size_t first = 0; first < texts.size(); first += run) {
    const std::size_t end = std::min(first + run, texts.size());
    for (std::size_t at = first; at < end; ++at) {
      if (at + run < texts.size()) __builtin_prefetch(texts[at + run].data());
      const std::uint64_t hash = hashes[at - first] = stable_hash(texts[at]);
      shard_of(hash).prefetch(hash);
    }
    for (std::size_t at = first; at < end; ++at) {
      const std::uint64_t hash = hashes[at - first];
      // A Name is its entry's address.
      if (!texts[at].empty()) names[at] = std::bit_cast<Name>(shard_of(hash).intern(texts[at], hash));
    }
  }
  return names;
}

std::uint32_t Name::id_limit() { return next_id; }

}  // namespace linkclash
