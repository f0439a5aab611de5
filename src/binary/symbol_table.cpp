#include "symbol_table.hpp"

#include <bit>

namespace linkclash::binary {

SymbolTable::SymbolTable(std::vector<Symbol> symbols)
    : symbols_(std::move(symbols)), buckets_(std::bit_ceil(symbols_.size() * 3 / 2 + 1)), next_(symbols_.size()) {
  for (auto position = static_cast<std::uint32_t>(symbols_.size()); position > 0; --position) {
    std::uint32_t& first = buckets_[bucket_of(symbols_[position - 1].name)];
    next_[position - 1] = first;
    first = position;
    // A name is listed once for each of its versions, and every reference to it goes through them all.
    constexpr int most_listings = 256;
    int listings = 0;
    for (std::uint32_t each = position; each != 0; each = next_[each - 1]) ++listings;
    if (listings > most_listings) fail("it lists one symbol over ", most_listings, " times");
  }
}

std::size_t SymbolTable::bucket_of(Name name) const {
  const std::size_t mask = buckets_.size() - 1;
  // Ids come in long runs, which Fibonacci hashing spreads.
  std::size_t bucket = (name.id() * 0x9E3779B97F4A7C15ULL >> 32) & mask;
  while (buckets_[bucket] != 0 && symbols_[buckets_[bucket] - 1].name != name) bucket = (bucket + 1) & mask;
  return bucket;
}

std::vector<const Symbol*> SymbolTable::definitions(Name name) const {
  std::vector<const Symbol*> found;
  for (std::uint32_t position = buckets_[bucket_of(name)]; position != 0; position = next_[position - 1]) {
    if (symbols_[position - 1].defined) found.push_back(&symbols_[position - 1]);
  }
  return found;
}

bool SymbolTable::imports(Name name) const {
  for (std::uint32_t position = buckets_[bucket_of(name)]; position != 0; position = next_[position - 1]) {
    if (!symbols_[position - 1].defined) return true;
  }
  return false;
}

}  // namespace linkclash::binary
