// The memory of one imagined process. An access that the real one would not survive throws a fault.
#pragma once

#include <set>
#include <unordered_map>

#include "addresses.hpp"
#include "page.hpp"
#include "stop.hpp"

namespace linkclash::rehearsal {

/// Thrown at the first use of the variables of a file whose initialisers were left out.
struct Dormant {
  const Binary* binary;
};

/// Cheap to copy: copies share a page until one writes to it. Addresses that are Values must be known.
class Memory {
 public:
  /// `awake` are the files whose initialisers run.
  Memory(Linker& linker, Budget& budget, const std::set<const Binary*>& awake);

  /// Up to 8 bytes.
  Value load(const Value& address, unsigned size);
  void store(const Value& address, unsigned size, const Value& value);
  void fill(const Value& address, std::uint64_t size, const Value& byte);
  /// The two may overlap.
  void copy(const Value& target, const Value& source, std::uint64_t size);
  /// Before any initialiser runs, and before any page is protected.
  void copy_as_loader(std::uint64_t target, std::uint64_t source, std::uint64_t size);

  /// Each byte starts as the lowest of `content`. The block is forgotten when `owner` is.
  Value allocate(std::uint64_t size, const Value& content, const Binary* owner);
  /// The size of a block that is to be freed or resized.
  [[nodiscard]] std::uint64_t size_of_block(std::uint64_t address) const;
  void release(std::uint64_t address);
  /// The stack below this address holds nothing any more.
  void discard_stack(std::uint64_t address);

  /// Makes the files' variables unknown, and the heap blocks that they own.
  void forget(const std::set<const Binary*>& binaries);
  [[nodiscard]] bool is_forgotten(const Binary& binary) const { return forgotten_.contains(&binary); }
  /// Makes unknown all that code could change through this pointer. `frame_ends` divide the stack, innermost first.
  void forget_reachable(const Value& pointer, std::span<const std::uint64_t> frame_ends);

  /// The diverted references that have been read, the latest last.
  [[nodiscard]] const std::vector<Origin>& crossed() const { return crossed_; }
  void note_crossing(Origin origin);
  /// What a copy costs.
  [[nodiscard]] std::size_t weight() const { return pages_.size() + (blocks_.size() / 8); }

 private:
  struct Block {
    std::uint64_t size = 0;
    Value content;
    const Binary* owner = nullptr;
    bool is_freed = false;
  };

  [[nodiscard]] const Block* block_at(std::uint64_t address) const;
  void check(const Value& address, std::uint64_t size, std::string_view verb) const;
  std::shared_ptr<Page> first_page(std::uint64_t address);
  std::shared_ptr<Page>& page_at(std::uint64_t address, std::string_view verb);
  Page& writable_page(std::uint64_t address);
  void require_awake(const Page& page) const;
  /// What a pointer lets code write to, if that is less than a file.
  [[nodiscard]] binary::Extent object_at(const Value& pointer, std::span<const std::uint64_t> frame_ends) const;

  Linker* linker_;
  Budget* budget_;
  const std::set<const Binary*>* awake_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Page>> pages_;
  std::vector<Block> blocks_;
  std::set<const Binary*> forgotten_;
  std::vector<Origin> crossed_;
  std::uint64_t lowest_stack_write_ = addresses::stack_start;
};

}  // namespace linkclash::rehearsal
