// Finding a short text in a long one. memmem and std::string_view::find go through source code and constant data at
// about a byte a cycle. This tests three bytes of each place with no branch, which the compiler vectorises.
#include <cstring>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

constexpr std::size_t block = 64;
/// The worst case compares the whole part at every place, so a long one is left to the C library's linear search.
constexpr std::size_t longest_part = 64;

bool may_start_in(const char* places, std::string_view part) {
  const std::size_t middle = part.size() / 2;
  const std::size_t last = part.size() - 1;
  const auto same = [](char one, char other) { return static_cast<unsigned char>(one == other); };
  unsigned char hits = 0;
  for (std::size_t at = 0; at < block; ++at)
    hits |= same(places[at], part[0]) & same(places[at + middle], part[middle]) & same(places[at + last], part[last]);
  return hits != 0;
}

}  // namespace

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  if (part.size() < 2 || from >= text.size()) return text.find(part, from);
  if (part.size() > longest_part) {
    const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
    return found != nullptr ? static_cast<std::size_t>(static_cast<const char*>(found) - text.data())
                            : std::string_view::npos;
  }
  for (; from + block + part.size() <= text.size(); from += block) {
    if (!may_start_in(text.data() + from, part)) continue;
    if (const std::size_t at = text.substr(from, block + part.size() - 1).find(part); at != std::string_view::npos)
      return from + at;
  }
  return text.find(part, from);
}

}  // namespace linkclash
