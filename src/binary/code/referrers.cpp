#include "referrers.hpp"

#include <algorithm>
#include <array>

#include "encodings.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary::code {
namespace {

using Addresses = std::vector<std::uint64_t>;

constexpr std::uint64_t block = 256;

/// Whether any operand that starts in the block has these middle bytes. It has no branch, so it is vectorised.
bool block_may_refer(const char* bytes, char second, char third) {
  unsigned char hits = 0;
  for (std::size_t at = 0; at < block; ++at)
    hits |= static_cast<unsigned char>(bytes[at + 1] == second) & static_cast<unsigned char>(bytes[at + 2] == third);
  return hits != 0;
}

/// The processor does not fetch ahead across pages by itself.
void fetch_ahead(const Bytes& code, std::uint64_t start) {
  constexpr std::uint64_t distance = 2048, line = 64;
  if (!code.holds(start, distance + block)) return;
  for (std::uint64_t at = 0; at < block; at += line) __builtin_prefetch(code.text().data() + start + distance + at);
}

/// A call, a jump, a load and an lea all end in the distance from their end to the target.
/// With a `spread` of less than a block, whatever lies that close after a target counts too.
void search_x86_64(const Bytes& code, std::uint64_t address, std::span<const std::uint64_t> targets,
                   std::uint32_t spread, Addresses& found) {
  constexpr std::uint64_t cached = 128 * block;  // A part stays in the cache while each target is sought in it.
  for (std::uint64_t part = 0; part < code.size(); part += cached) {
    const std::uint64_t part_end = std::min<std::uint64_t>(part + cached, code.size());
    for (const std::uint64_t target : targets) {
      for (std::uint64_t start = part, end = 0; start < part_end; start = end) {
        fetch_ahead(code, start);
        // Only the lowest byte of the distance changes within a block.
        const auto distance = static_cast<std::uint32_t>(target - (address + start + 4));
        end = std::min(start + (distance % block) + 1, part_end);
        const auto may_hold = [&](std::uint32_t sought) {
          return block_may_refer(code.text().data() + start, static_cast<char>(sought >> 8),
                                 static_cast<char>(sought >> 16));
        };
        if (code.holds(start, block + 2) && !may_hold(distance) && (spread == 0 || !may_hold(distance + block)))
          continue;
        for (std::uint32_t at = 0; start + at < end && code.holds(start + at, 4); ++at) {
          if (code.read<std::uint32_t>(start + at) + at - distance <= spread) found.push_back(address + start + at);
        }
      }
    }
  }
}

void search_aarch64(const Bytes& code, std::uint64_t address, std::span<const std::uint64_t> targets,
                    std::uint32_t spread, Addresses& found) {
  std::array<std::uint64_t, 32> pages{};
  for (std::uint64_t at = 0; code.holds(at, 4); at += 4) {
    const auto word = code.read<std::uint32_t>(at);
    const std::uint64_t page = pages.at((word >> 5) & 31);
    std::uint64_t target = 0;
    if (is_b_or_bl(word)) {
      target = address + *aarch64_target(code, at);
    } else if (is_adrp(word)) {
      pages.at(word & 31) = adrp_page(word, address + at);
    } else if (is_add(word)) {
      target = page + ((word >> 10) & 0xfff);
    } else if (is_ldr(word)) {
      target = page + ldr_offset(word);
    }
    const auto is_hit = [&](std::uint64_t sought) { return target - sought <= spread; };
    if (target != 0 && std::ranges::any_of(targets, is_hit)) found.push_back(address + at);
  }
}

/// Old linkers put constants and GPU images in the segment of the code, and they can be most of it.
FunctionRange listed_code(const Image& image) {
  constexpr std::uint64_t margin = 1 << 20;  // For the last function, and for stubs on either side.
  const auto first = image.function_around(0);
  const auto last = image.function_around(UINT64_MAX - 1);
  if (!first || !last) return {};
  return {first->end - std::min(first->end, margin), last->start + margin};
}

/// The start of the linker's stub that holds the place, or 0. The unwind table lists all stubs as one function.
std::uint64_t stub_around(const Object& object, std::uint64_t place, std::span<const std::uint64_t> slots) {
  const Arch arch = object.header().arch;
  // How far into a stub its operand lies, with and without a mark for branch protection and x86's `bnd` prefix.
  for (const std::uint64_t before : arch == Arch::x86_64 ? Addresses{7, 6, 3, 2} : Addresses{8, 4}) {
    const bool may_start = (place - before) % 2 == 0 && before <= place;
    if (may_start && has(slots, stub_slot(object.image(), arch, place - before))) return place - before;
  }
  return 0;
}

/// Most callers were linked near the function, which spares the search of a large file.
bool is_called(const Object& object, std::uint64_t function) {
  constexpr std::uint64_t near = 1 << 20;
  return !referrers(object, std::array{function}, {function - std::min(function, near), function + near}).empty() ||
         !callers_of(object, function).empty();
}

}  // namespace

Addresses referrers(const Object& object, std::span<const std::uint64_t> targets, FunctionRange within,
                    std::uint32_t spread) {
  Addresses found;
  const FunctionRange listed = listed_code(object.image());
  for (const AddressSpace::Region& region : object.image().memory().regions()) {
    const std::uint64_t start = std::max({region.address, listed.start, within.start}) & ~std::uint64_t{3};
    const std::uint64_t end = std::min({region.address + region.content.size(), listed.end, within.end});
    if (!region.executable || targets.empty() || start < region.address || start >= end) continue;
    const Bytes code = region.content.slice(start - region.address, end - start);
    (object.header().arch == Arch::x86_64 ? search_x86_64 : search_aarch64)(code, start, targets, spread, found);
  }
  std::ranges::sort(found);
  return found;
}

Addresses callers_of(const Object& object, std::span<const Name> symbols) {
  Addresses slots;
  for (const Slot& slot : object.image().slots()) {
    if (has(symbols, slot.symbol, &Name::view)) slots.push_back(slot.address);
  }
  Addresses places;
  Addresses stubs;
  const auto sort_out = [&](const Addresses& found) {
    for (const std::uint64_t place : found) {
      const std::uint64_t stub = stub_around(object, place, slots);
      stub != 0 ? add_once(stubs, stub) : places.push_back(place);
    }
  };
  // GNU ld puts the stubs first. With them known, one pass over the code finds the calls of both kinds.
  constexpr std::uint64_t first_bytes = 2 << 20;
  const FunctionRange listed = listed_code(object.image());
  if (listed.end - listed.start > 4 * first_bytes) sort_out(referrers(object, slots, {0, listed.start + first_bytes}));
  const std::size_t known = stubs.size();
  Addresses targets = slots;
  targets.insert(targets.end(), stubs.begin(), stubs.end());
  places.clear();
  sort_out(referrers(object, targets));
  for (const std::uint64_t place : referrers(object, std::span(stubs).subspan(known))) places.push_back(place);
  std::ranges::sort(places);
  return places;
}

Addresses callers_of(const Object& object, std::uint64_t function, FunctionRange within) {
  Addresses places = referrers(object, std::array{function}, within);
  std::vector<Name> names;
  for (const Slot& slot : object.image().slots()) {
    if (slot.own_address == function) add_once(names, Name(slot.symbol));
  }
  if (names.empty() || within.end != everywhere.end) return places;
  for (const std::uint64_t place : callers_of(object, names)) places.push_back(place);
  return places;
}

Addresses functions_at(const Object& object, std::span<const std::uint64_t> places) {
  Addresses functions;
  for (const std::uint64_t place : places) {
    if (const auto range = object.image().function_around(place); range && range->start != 0)
      functions.push_back(range->start);
  }
  std::ranges::sort(functions);
  functions.erase(std::ranges::unique(functions).begin(), functions.end());
  return functions;
}

Addresses strings_with(const Object& object, std::string_view text) {
  constexpr std::size_t most = 16;
  Addresses found;
  for (const std::string_view data : object.constant_data()) {
    for (std::size_t at = 0; found.size() < most; ++at) {
      at = find_text(data, text, at);
      if (at == std::string_view::npos) break;
      const char* start = data.data() + (data.rfind('\0', at) + 1);
      for (const AddressSpace::Region& region : object.image().memory().regions()) {
        const auto offset = static_cast<std::uint64_t>(start - region.content.text().data());
        if (offset < region.content.size()) add_once(found, region.address + offset);
      }
      // More hits in this string would each cost a search back to its start, and add nothing.
      at = data.find('\0', at);
      if (at == std::string_view::npos) break;
    }
  }
  return found;
}

Addresses functions_using(const Object& object, std::string_view text) {
  Addresses places = referrers(object, strings_with(object, text));
  // GCC moves the code that reports an error to a function of its own, into whose middle the real one jumps.
  constexpr std::uint64_t longest_block = 96;
  std::uint64_t called = 0;  // The places are sorted, so one search serves all those in a function.
  for (const std::uint64_t place : Addresses(places)) {
    const FunctionRange part = object.image().function_around(place).value_or(FunctionRange());
    if (part.start == 0 || part.start == called) continue;
    if (is_called(object, part.start)) {
      called = part.start;
      continue;
    }
    const std::uint64_t first_label = std::max(part.start, place - std::min(place, longest_block));
    const auto spread = static_cast<std::uint32_t>(place - 1 - first_label);
    if (first_label == place) continue;
    for (const std::uint64_t jump : referrers(object, std::array{first_label}, everywhere, spread))
      places.push_back(jump);
  }
  return functions_at(object, places);
}

std::string_view text_at(const Object& object, std::uint64_t address) {
  constexpr std::size_t longest = 4096;
  const std::string_view bytes = address != 0 ? object.bytes_at(address).substr(0, longest) : "";
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  const bool is_printable = std::ranges::all_of(text, [](unsigned char byte) { return byte >= ' ' && byte < 0x7f; });
  return text.size() < bytes.size() && is_printable ? text : "";
}

}  // namespace linkclash::binary::code
