#include "linkclash/base/limits.hpp"

#include <array>
#include <limits>

#include "linkclash/base/error.hpp"
#include "linkclash/base/run.hpp"

namespace linkclash {

Limits& limits() { return current_run()->limits; }

std::uint64_t parse_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::string unit = lower(trim(text.substr(digits.size())));
  const std::optional<std::int64_t> number = parse_integer(digits);
  unsigned shift = 0;
  for (const std::string_view letter : {"", "k", "m", "g", "t"}) {
    const bool named = unit == letter || unit == concat(letter, "b") || unit == concat(letter, "ib");
    if (named && number && *number <= std::numeric_limits<std::int64_t>::max() >> shift) {
      return static_cast<std::uint64_t>(*number) << shift;
    }
    shift += 10;
  }
  fail("'", text, "' is not a size: write a whole number and a unit, as in 500M or 16G");
}

std::string size_in_words(std::uint64_t bytes) {
  constexpr auto units = std::to_array<std::string_view>({"bytes", "KiB", "MiB", "GiB", "TiB"});
  constexpr std::uint64_t step = 1024;
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && bytes >= step && (bytes % step == 0 || bytes >= 10 * step); ++unit) bytes /= step;
  return concat(bytes, ' ', units.at(unit));
}

}  // namespace linkclash
