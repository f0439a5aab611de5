#include "string_search.hpp"

#include <algorithm>
#include <cstring>

namespace linkclash::component {
namespace {

constexpr std::size_t word_size = 8;
constexpr std::size_t line_size = 64;
constexpr std::size_t fetch_distance = 2048;
constexpr unsigned slot_bits = 14;  // A million bits, of which a few thousand are set.

std::uint64_t word_at(const char* place) {
  std::uint64_t word = 0;
  std::memcpy(&word, place, word_size);
  return word;
}

std::uint64_t mix(std::uint64_t word) { return word * 0x9E3779B97F4A7C15; }
std::size_t slot(std::uint64_t mixed) { return mixed >> (64 - slot_bits); }
unsigned bit(std::uint64_t mixed) { return (mixed >> (58 - slot_bits)) & 63U; }

}  // namespace

StringSearch::StringSearch(std::vector<std::string_view> strings)
    : strings_(std::move(strings)), filter_(std::size_t{1} << slot_bits) {
  for (std::uint32_t string = 0; string < strings_.size(); ++string) {
    for (std::uint32_t offset = 0; offset < word_size; ++offset) {
      const std::uint64_t word = word_at(strings_[string].data() + offset);
      probes_.push_back({word, string, offset});
      filter_[slot(mix(word))] |= std::uint64_t{1} << bit(mix(word));
    }
  }
  std::ranges::stable_sort(probes_, {}, &Probe::word);
}

std::vector<StringSearch::Hit> StringSearch::find(std::string_view text) const {
  std::vector<Hit> hits;
  const std::uint64_t* filter = filter_.data();
  const auto may_match = [&](std::size_t at) {
    const std::uint64_t mixed = mix(word_at(text.data() + at));
    return filter[slot(mixed)] >> bit(mixed);
  };
  std::size_t at = 0;
  // One branch for each cache line. The processor does not fetch ahead across pages, so that is asked for.
  for (; at + line_size <= text.size(); at += line_size) {
    __builtin_prefetch(text.data() + std::min(at + fetch_distance, text.size() - 1));
    std::uint64_t any = 0;
#pragma GCC unroll 8
    for (std::size_t word = 0; word < line_size; word += word_size) any |= may_match(at + word);
    if ((any & 1) == 0) continue;
    for (std::size_t word = 0; word < line_size; word += word_size) {
      if ((may_match(at + word) & 1) != 0) confirm(text, at + word, hits);
    }
  }
  for (; at + word_size <= text.size(); at += word_size) confirm(text, at, hits);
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

}  // namespace linkclash::component
