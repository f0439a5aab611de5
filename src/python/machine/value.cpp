#include "value.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace linkclash::python {
namespace {

constexpr std::size_t largest_unindexed = 8;

/// Every look-up of a variable hashes its name, so this reads only the two ends.
std::size_t hash_of(const Value& key) {
  constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;
  const std::string_view text = key.text();
  auto head = static_cast<std::uint64_t>(key.number());
  std::uint64_t tail = 0;
  if (text.size() >= sizeof head) {
    std::memcpy(&head, text.data(), sizeof head);
    std::memcpy(&tail, text.data() + text.size() - sizeof tail, sizeof tail);
  } else {
    for (const char character : text) tail = (tail << 8U) | static_cast<unsigned char>(character);
  }
  if (key.is_object()) head = reinterpret_cast<std::uintptr_t>(&key.as<char>());
  const std::uint64_t mixed = (std::rotl(head * multiplier, 29) ^ tail ^ text.size()) * multiplier;
  return ((mixed ^ (mixed >> 32U)) * multiplier) >> 32U;
}

}  // namespace

bool Value::same_as(const Value& other) const {
  if (type_ != other.type_) return is_number() && other.is_number() && number_ == other.number_;
  if (is_pathlike() || is(Type::external)) return size_ == other.size_ && text() == other.text();
  return is_object() ? object_ == other.object_ : number_ == other.number_;
}

std::size_t Table::position_of(const Value& key) const {
  if (slots_.empty()) {
    std::size_t position = 0;
    while (position < entries_.size() && !entries_[position].key.same_as(key)) ++position;
    return position;
  }
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = hash_of(key) & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
    if (entries_[slots_[slot] - 1].key.same_as(key)) return slots_[slot] - 1;
  }
  return entries_.size();
}

void Table::index(std::size_t position) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash_of(entries_[position].key) & mask;
  while (slots_[slot] != 0) slot = (slot + 1) & mask;
  slots_[slot] = static_cast<std::uint32_t>(position + 1);
}

Value Table::get(const Value& key) const {
  const std::size_t position = position_of(key);
  return position < entries_.size() ? entries_[position].value : Value::unbound();
}

void Table::set(const Value& key, const Value& value) {
  const std::size_t position = position_of(key);
  if (position < entries_.size()) {
    entries_[position].value = value;
    return;
  }
  entries_.push_back({key, value});
  if (entries_.size() <= largest_unindexed) return;
  if (entries_.size() * 2 <= slots_.size()) {
    index(position);
    return;
  }
  slots_.assign(std::bit_ceil(entries_.size() * 3), 0);
  for (std::size_t each = 0; each < entries_.size(); ++each) index(each);
}

std::vector<Table::Entry> Table::entries() const {
  std::vector<Entry> live = entries_;
  std::erase_if(live, [](const Entry& entry) { return !entry.value.is_bound(); });
  return live;
}

bool Table::empty() const {
  return std::none_of(entries_.begin(), entries_.end(), [](const Entry& entry) { return entry.value.is_bound(); });
}

void Table::clear() {
  entries_.clear();
  slots_.clear();
  partial = false;
}

Truth truth_of(const Value& value) {
  if (value.is_vague()) return {false, true};
  if (value.is(Type::none) || value.is_number()) return {value.number() != 0, value.guessed()};
  if (value.is(Type::text)) return {!value.text().empty(), value.guessed()};
  if (!value.is_sequence() && !value.is(Type::dict)) return {true, value.guessed()};
  const bool empty = value.is_sequence() ? value.as<List>().items.empty() : value.as<Table>().empty();
  const bool partial = value.is_sequence() ? value.as<List>().partial : value.as<Table>().partial;
  return {!empty, value.guessed() || (empty && partial)};
}

}  // namespace linkclash::python
