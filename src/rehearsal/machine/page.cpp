#include "page.hpp"

#include <cstring>

#include "../models/models.hpp"
#include "addresses.hpp"

namespace linkclash::rehearsal {
namespace {

using binary::Extent;
using binary::Fixup;
using Kind = Fixup::Kind;

static_assert(std::endian::native == std::endian::little, "pages hold the bytes of little-endian words");

/// The words that a fixup leaves. Only a TLS descriptor has a second.
std::array<Value, 2> relocated(Linker& linker, Binary& binary, const Fixup& fixup) {
  if (fixup.kind == Kind::relative) return {Value{binary.base + fixup.addend}};
  constexpr std::array unknown = {Value::anything(), Value::anything()};
  const Origin origin = fixup.symbol.empty() ? no_origin : linker.resolve(binary, fixup.symbol);
  const Target target =
      origin != no_origin ? linker.target(origin) : Target{.address = binary.tls_block, .home = &binary};
  if (origin == no_origin && (!fixup.symbol.empty() || fixup.kind < Kind::tls_module)) return unknown;
  const std::uint64_t address = target.address + fixup.addend;
  const std::uint64_t block = target.home != nullptr ? target.home->tls_block : target.address;
  const Value from_thread{.bits = address - linker.thread_pointer(), .origin = origin};
  switch (fixup.kind) {
    case Kind::pointer:
    case Kind::slot:
      return {Value{.bits = address, .origin = origin}};
    case Kind::tls_module:
      return {Value{block}};
    case Kind::tls_offset:
      return {Value{.bits = address - block, .origin = origin}};
    case Kind::thread_offset:
      return {from_thread};
    case Kind::tls_descriptor:
      return {Value{linker.binaries().address_of({Name(tls_descriptor_function)})}, from_thread};
    default:
      return unknown;
  }
}

/// Fills the part of a page that shows `part` of the file; `start` is the file's address for the page's first byte.
void relocate(Linker& linker, Binary& binary, Page& page, std::uint64_t start, Extent part, bool only_slots) {
  const std::uint64_t before = std::min<std::uint64_t>(part.address, 15);
  for (const Fixup& fixup : binary.image->fixups({part.address - before, part.size + before})) {
    const bool is_variable = fixup.kind == Kind::relative || fixup.kind == Kind::pointer;
    if (fixup.kind == Kind::copy || (only_slots && is_variable)) continue;
    const std::array<Value, 2> words = relocated(linker, binary, fixup);
    for (std::uint64_t index = 0; index < (fixup.kind == Kind::tls_descriptor ? 2 : 1); ++index) {
      const std::uint64_t address = fixup.address + (index * 8);
      Value word = words.at(index);
      // Memory tells the loader's own words from variables by their having an origin.
      if (!is_variable && word.origin == no_origin) word.origin = mixed_origin;
      if (part.holds(address) && part.holds(address + 7)) {
        page.set(address - start, 8, word);
        continue;
      }
      for (unsigned byte = 0; byte < 8; ++byte) {
        if (!part.holds(address + byte)) continue;
        page.set(address + byte - start, 1, word.with([byte](std::uint64_t bits) { return bits >> (byte * 8); }));
      }
    }
  }
}

Extent overlap(Extent a, Extent b) {
  const std::uint64_t first = std::max(a.address, b.address);
  const std::uint64_t end = std::min(a.address + a.size, b.address + b.size);
  return {first, end > first ? end - first : 0};
}

void put_content(Page& page, std::uint64_t start, Extent part, const binary::Region& region) {
  page.fill(part.address - start, part.size, {});
  const Extent stored = overlap(part, {region.extent.address, region.content.size()});
  if (stored.size == 0) return;
  std::memcpy(&page.bits.at(stored.address - start), &region.content[stored.address - region.extent.address],
              stored.size);
}

void load_tls(Linker& linker, Binary& binary, Page& page, std::uint64_t address) {
  const binary::Layout& layout = binary.layout();
  const Extent used = overlap({address, Page::size}, {binary.tls_block, layout.tls_size});
  if (used.size > 0) page.fill(used.address - address, used.size, {});
  const Extent stored = overlap(used, {binary.tls_block, layout.tls.size});
  const binary::Region* region = binary.region_at(binary.base + layout.tls.address);
  if (stored.size == 0 || region == nullptr) return;
  const std::uint64_t start = address - binary.tls_block + layout.tls.address;
  const Extent part{stored.address - binary.tls_block + layout.tls.address, stored.size};
  put_content(page, start, part, *region);
  relocate(linker, binary, page, start, part, false);
}

}  // namespace

Value Page::get(std::uint64_t offset, unsigned count) const {
  Value value{.origin = count == 8 && offset % 8 == 0 ? origins.at(offset / 8) : no_origin,
              .is_quantity = is_quantity.at(offset)};
  std::memcpy(&value.bits, &bits.at(offset), count);
  std::memcpy(&value.unknown, &unknown.at(offset), count);
  std::memcpy(&value.unwritten, &unwritten.at(offset), count);
  return value;
}

void Page::set(std::uint64_t offset, unsigned count, const Value& value) {
  std::memcpy(&bits.at(offset), &value.bits, count);
  std::memcpy(&unknown.at(offset), &value.unknown, count);
  std::memcpy(&unwritten.at(offset), &value.unwritten, count);
  std::fill_n(&is_quantity.at(offset), count, value.is_quantity);
  origins.at((offset + count - 1) / 8) = no_origin;
  origins.at(offset / 8) = count == 8 && offset % 8 == 0 ? value.origin : no_origin;
}

void Page::fill(std::uint64_t offset, std::uint64_t count, const Value& value) {
  std::fill_n(&bits.at(offset), count, static_cast<std::uint8_t>(value.bits));
  std::fill_n(&unknown.at(offset), count, static_cast<std::uint8_t>(value.unknown));
  std::fill_n(&unwritten.at(offset), count, static_cast<std::uint8_t>(value.unwritten));
  std::fill_n(&is_quantity.at(offset), count, value.is_quantity);
  std::fill(origins.begin() + (offset / 8), origins.begin() + ((offset + count + 7) / 8), no_origin);
}

std::shared_ptr<Page> load_page(Linker& linker, Binary& binary, std::uint64_t address, bool is_forgotten) {
  constexpr std::uint64_t system_page = 4096;
  auto page = std::make_shared<Page>();
  page->fill(0, Page::size, Value::anything());
  const binary::Layout& layout = binary.layout();
  const std::uint64_t start = address - binary.base;
  if (start >= addresses::thread_pointer - (2 * addresses::most_tls)) {
    page->owner = &binary;
    if (!is_forgotten) load_tls(linker, binary, *page, address);
    return page;
  }

  bool is_mapped = false;
  page->is_read_only = true;
  for (const binary::Region& region : layout.regions) {
    is_mapped |= overlap({start / system_page * system_page, system_page}, region.extent).size > 0;
    const Extent part = overlap({start, Page::size}, region.extent);
    if (part.size == 0) continue;
    const bool is_constant = layout.constant.holds(part.address) && layout.constant.holds(part.address + part.size - 1);
    const bool has_variables = region.writable && !is_constant;
    if (has_variables) page->owner = &binary;
    if (has_variables) page->is_read_only = false;
    if (!has_variables || !is_forgotten) put_content(*page, start, part, region);
    if (region.writable) relocate(linker, binary, *page, start, part, has_variables && is_forgotten);
  }
  // The system maps whole pages, so there is a little slack around each region.
  if (std::ranges::all_of(page->unknown, [](std::uint8_t byte) { return byte != 0; })) page->is_read_only = false;
  return is_mapped ? page : nullptr;
}

}  // namespace linkclash::rehearsal
