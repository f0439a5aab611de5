#include "memory.hpp"

#include "../models/models.hpp"
#include "arithmetic.hpp"
#include "linkclash/base/demangle.hpp"

namespace linkclash::rehearsal {
namespace {

using namespace addresses;

constexpr std::size_t most_pages = 16'384;
constexpr std::uint64_t steps_a_page = 8;
constexpr std::uint64_t null_page = 1 << 16;

std::uint64_t start_of_block(std::uint64_t address) { return (address / block_window * block_window) + block_margin; }
std::uint64_t room_in_page(std::uint64_t address) { return Page::size - (address % Page::size); }

}  // namespace

Memory::Memory(Linker& linker, Budget& budget, const std::set<const Binary*>& awake)
    : linker_(&linker), budget_(&budget), awake_(&awake) {}

const Memory::Block* Memory::block_at(std::uint64_t address) const {
  const std::uint64_t number = (address - heap.address) / block_window;
  return number < blocks_.size() ? &blocks_[number] : nullptr;
}

void Memory::check(const Value& address, std::uint64_t size, std::string_view verb) const {
  if (const Block* block = block_at(address.bits)) {
    const std::uint64_t start = start_of_block(address.bits);
    if (block->is_freed) fault(verb, " memory that was freed");
    if (address.bits < start) fault(verb, " before the start of a heap block");
    if (size > block->size || address.bits - start > block->size - size) {
      fault(verb, " past the end of a heap block of ", counted(block->size, "byte"));
    }
  } else if (address.origin != no_origin && address.origin != mixed_origin) {
    const Target& target = linker_->target(address.origin);
    const std::uint64_t offset = address.bits - target.address;
    if (target.size > 0 && offset < file_window && size > target.size - std::min(offset, target.size)) {
      fault(verb, " past the end of ", demangle(target.name), ", which has ", counted(target.size, "byte"));
    }
  }
}

std::shared_ptr<Page> Memory::first_page(std::uint64_t address) {
  std::shared_ptr<Page> page;
  const auto blank = [&](const Value& content) {
    page = std::make_shared<Page>();
    page->fill(0, Page::size, content);
  };
  if (const Block* block = block_at(address)) {
    blank(block->content);
  } else if (stack.holds(address)) {
    blank(address < stack_start ? Value::garbage() : Value::anything());
  } else if (const External* external = linker_->binaries().external_at(address)) {
    blank(Value::anything());
    if (address % external_window == 0) describe_variable(external->name, address, *page, linker_->binaries());
  } else if (Binary* binary = linker_->binary_at(address)) {
    page = load_page(*linker_, *binary, address, is_forgotten(*binary));
  }
  if (address == linker_->thread_pointer()) {
    constexpr std::uint64_t canary_offset = 0x28;
    if (!page) blank(Value::anything());
    if (linker_->binaries().arch() != Arch::x86_64) return page;
    page->owner = nullptr;
    page->set(0, 8, {address});
    page->set(canary_offset, 8, {canary});
  }
  return page;
}

std::shared_ptr<Page>& Memory::page_at(std::uint64_t address, std::string_view verb) {
  if (const auto found = pages_.find(address / Page::size); found != pages_.end()) return found->second;
  if (pages_.size() == most_pages) give_up("uses too much memory");
  budget_->spend(steps_a_page);
  std::shared_ptr<Page> page = first_page(address / Page::size * Page::size);
  if (!page) fault(verb, address < null_page ? " through a null pointer" : " through a wild pointer");
  return pages_[address / Page::size] = std::move(page);
}

void Memory::require_awake(const Page& page) const {
  if (page.owner != nullptr && !awake_->contains(page.owner) && !is_forgotten(*page.owner)) throw Dormant{page.owner};
}

Page& Memory::writable_page(std::uint64_t address) {
  std::shared_ptr<Page>& page = page_at(address, "writes");
  if (page->is_read_only) fault("writes to read-only memory");
  require_awake(*page);
  if (page.use_count() > 1) page = std::make_shared<Page>(*page);
  if (stack.holds(address)) lowest_stack_write_ = std::min(lowest_stack_write_, address);
  return *page;
}

void Memory::note_crossing(Origin origin) {
  if (origin == no_origin || origin == mixed_origin || !linker_->target(origin).is_diverted) return;
  std::erase(crossed_, origin);
  crossed_.push_back(origin);
}

Value Memory::load(const Value& address, unsigned size) {
  check(address, size, "reads");
  const auto here = static_cast<unsigned>(std::min<std::uint64_t>(size, room_in_page(address.bits)));
  const Page& page = *page_at(address.bits, "reads");
  Value value = page.get(address.bits % Page::size, here);
  if (value.origin == no_origin) require_awake(page);
  if (here < size) {
    const Value rest = load({address.bits + here}, size - here).with([here](auto word) { return word << (here * 8); });
    value = {value.bits | rest.bits, value.unknown | rest.unknown, value.unwritten | rest.unwritten};
  }
  if (!stack.holds(address.bits)) {
    value.is_quantity = true;
    note_crossing(value.origin);
  }
  return value;
}

void Memory::store(const Value& address, unsigned size, const Value& value) {
  check(address, size, "writes");
  const auto here = static_cast<unsigned>(std::min<std::uint64_t>(size, room_in_page(address.bits)));
  writable_page(address.bits).set(address.bits % Page::size, here, value);
  if (here < size)
    store({address.bits + here}, size - here, value.with([here](auto word) { return word >> (here * 8); }));
}

void Memory::fill(const Value& address, std::uint64_t size, const Value& byte) {
  if (size > 0) check(address, size, "writes");
  for (std::uint64_t done = 0; done < size;) {
    budget_->spend(1);
    const std::uint64_t at = address.bits + done;
    const std::uint64_t count = std::min(size - done, room_in_page(at));
    writable_page(at).fill(at % Page::size, count, byte);
    done += count;
  }
}

void Memory::copy(const Value& target, const Value& source, std::uint64_t size) {
  if (size == 0) return;
  check(source, size, "reads");
  check(target, size, "writes");
  const bool goes_backwards = target.bits - source.bits < size;
  const std::uint64_t words = ((size - 1) / 8) + 1;
  for (std::uint64_t turn = 0; turn < words; ++turn) {
    budget_->spend(1);
    const std::uint64_t offset = (goes_backwards ? words - 1 - turn : turn) * 8;
    const auto count = static_cast<unsigned>(std::min<std::uint64_t>(size - offset, 8));
    store({target.bits + offset}, count, load({source.bits + offset}, count));
  }
}

void Memory::copy_as_loader(std::uint64_t target, std::uint64_t source, std::uint64_t size) {
  for (std::uint64_t done = 0; done < size;) {
    budget_->spend(1);
    const auto count = static_cast<unsigned>(
        std::min({std::uint64_t{8}, size - done, room_in_page(target + done), room_in_page(source + done)}));
    const Value word = load({source + done}, count);
    page_at(target + done, "writes")->set((target + done) % Page::size, count, word);
    done += count;
  }
}

Value Memory::allocate(std::uint64_t size, const Value& content, const Binary* owner) {
  if (size > block_window / 2 || blocks_.size() == heap.size / block_window) give_up("allocates too much memory");
  blocks_.push_back({size, content, owner});
  return {heap.address + ((blocks_.size() - 1) * block_window) + block_margin};
}

std::uint64_t Memory::size_of_block(std::uint64_t address) const {
  const Block* block = block_at(address);
  if (block == nullptr || address != start_of_block(address)) fault("frees memory that was never allocated");
  if (block->is_freed) fault("frees a heap block twice");
  return block->size;
}

void Memory::release(std::uint64_t address) {
  const std::uint64_t size = size_of_block(address);
  budget_->spend(size / Page::size);
  for (std::uint64_t offset = 0; offset < size; offset += Page::size) pages_.erase((address + offset) / Page::size);
  blocks_[(address - heap.address) / block_window].is_freed = true;
}

void Memory::discard_stack(std::uint64_t address) {
  if (!stack.holds(address) || address <= lowest_stack_write_) return;
  fill({lowest_stack_write_}, address - lowest_stack_write_, Value::garbage());
  lowest_stack_write_ = address;
}

void Memory::forget(const std::set<const Binary*>& binaries) {
  forgotten_.insert(binaries.begin(), binaries.end());
  for (Block& block : blocks_) {
    if (binaries.contains(block.owner)) block.content = Value::anything();
  }
  std::erase_if(pages_, [&](const auto& entry) {
    const Block* block = block_at(entry.first * Page::size);
    return binaries.contains(block != nullptr ? block->owner : entry.second->owner);
  });
}

Extent Memory::object_at(const Value& pointer, std::span<const std::uint64_t> frame_ends) const {
  if (const Block* block = block_at(pointer.bits)) {
    return {start_of_block(pointer.bits), block->is_freed ? 0 : block->size};
  }
  if (stack.holds(pointer.bits)) {
    const auto end = std::ranges::upper_bound(frame_ends, pointer.bits);
    return {pointer.bits, end != frame_ends.end() ? *end - pointer.bits : 0};
  }
  if (pointer.origin == no_origin || pointer.origin == mixed_origin) return {};
  const Target& target = linker_->target(pointer.origin);
  return Extent{target.address, target.size}.holds(pointer.bits) ? Extent{target.address, target.size} : Extent();
}

void Memory::forget_reachable(const Value& pointer, std::span<const std::uint64_t> frame_ends) {
  std::set<std::uint64_t> seen;
  for (std::vector<Value> pending = {pointer}; !pending.empty();) {
    const Value next = pending.back();
    pending.pop_back();
    if (!next.is_known()) continue;
    const Extent object = object_at(next, frame_ends);
    if (const Binary* binary = linker_->binary_at(next.bits)) {
      // A function that is handed over may be called, and a variable with no symbol has no known end.
      const binary::Region* region = binary->region_at(next.bits);
      const bool is_variable = region == nullptr
                                   ? next.bits - binary->tls_block < binary->layout().tls_size
                                   : region->writable && !binary->layout().constant.holds(next.bits - binary->base);
      const bool is_function = region != nullptr && region->executable && binary->starts_function(next.bits);
      if ((is_function || (is_variable && object.size == 0)) && seen.insert(binary->base).second) {
        budget_->spend(weight() / 4);
        forget({binary});
      }
      if (!is_variable) continue;
    }
    if (object.size == 0 || !seen.insert(object.address).second) continue;
    for (std::uint64_t done = 0; done < object.size;) {
      budget_->spend(1);
      const std::uint64_t at = object.address + done;
      const auto count = static_cast<unsigned>(std::min(8 - (at % 8), object.size - done));
      const Value word = load({at}, count);
      if (count == 8 && word.is_known() && word.bits >= null_page) pending.push_back(word);
      if (word.bits != canary) store({at}, count, Value::anything());
      done += count;
    }
  }
}

}  // namespace linkclash::rehearsal
