#include "string_search.hpp"

#include <algorithm>
#include <cstring>

namespace linkclash::component {
namespace {

constexpr std::size_t word_size = 8;
constexpr unsigned slot_bits = 15;  // The filter stays in the first-level cache.

std::uint64_t word_at(const char* place) {
  std::uint64_t word = 0;
  std::memcpy(&word, place, word_size);
  return word;
}

std::uint64_t mix(std::uint64_t word) { return word * 0x9E3779B97F4A7C15; }
std::size_t slot(std::uint64_t mixed) { return mixed >> (64 - slot_bits); }
/// Seven more bits of the hash, never zero.
std::uint8_t tag(std::uint64_t mixed) { return static_cast<std::uint8_t>(mixed >> 40) | 1U; }
/// The tag of a slot that words with different tags fall in.
constexpr std::uint8_t crowded = 2;

}  // namespace

StringSearch::StringSearch(std::vector<std::string_view> strings)
    : strings_(std::move(strings)), filter_(std::size_t{1} << slot_bits) {
  for (std::uint32_t string = 0; string < strings_.size(); ++string) {
    for (std::uint32_t offset = 0; offset < word_size; ++offset) {
      const std::uint64_t word = word_at(strings_[string].data() + offset);
      probes_.push_back({word, string, offset});
      std::uint8_t& entry = filter_[slot(mix(word))];
      entry = entry == 0 || entry == tag(mix(word)) ? tag(mix(word)) : crowded;
    }
  }
  std::ranges::stable_sort(probes_, {}, &Probe::word);
}

std::vector<StringSearch::Hit> StringSearch::find(std::string_view text) const {
  std::vector<Hit> hits;
  const std::uint8_t* filter = filter_.data();
  for (std::size_t at = 0; at + word_size <= text.size(); at += word_size) {
    const std::uint64_t mixed = mix(word_at(text.data() + at));
    const std::uint8_t entry = filter[slot(mixed)];
    if ((entry == tag(mixed)) | (entry == crowded)) [[unlikely]]
      confirm(text, at, hits);
  }
  return hits;
}

void StringSearch::confirm(std::string_view text, std::size_t at, std::vector<Hit>& hits) const {
  const std::uint64_t word = word_at(text.data() + at);
  auto probe = std::ranges::lower_bound(probes_, word, {}, &Probe::word);
  for (; probe != probes_.end() && probe->word == word; ++probe) {
    if (at < probe->offset || !text.substr(at - probe->offset).starts_with(strings_[probe->string])) continue;
    if (std::ranges::count(hits, probe->string, &Hit::string) == 0) hits.push_back({probe->string, at - probe->offset});
  }
}

bool holds(std::string_view text, std::string_view part) {
  return !text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

}  // namespace linkclash::component
