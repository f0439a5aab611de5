#include "sieve.hpp"

#include <unordered_set>
#include "architectures.hpp"
#include "encodings.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::binary::code {
namespace {

bool has_vex_prefix(std::string_view before) {
  return before.ends_with("\xc5\xf8") || before.ends_with("\xc4\xc1\x78");
}

/// ldmxcsr is 0F AE, or AE after a prefix with AVX, then a memory operand with 2 in its register field.
bool has_ldmxcsr(std::string_view code) {
  for (std::size_t at = code.find('\xae'); at < code.size() - 1; at = code.find('\xae', at + 1)) {
    const std::string_view before = code.substr(0, at);
    const auto operand = static_cast<std::uint8_t>(code[at + 1]);
    const bool is_load = (operand & 0x38) == 0x10 && operand < 0xc0;
    if (is_load && (before.ends_with('\x0f') || has_vex_prefix(before))) return true;
  }
  return false;
}

bool starts_x86_64_call(char byte) { return (static_cast<std::uint8_t>(byte) & 0xfc) == 0xe8 || byte == '\xff'; }

bool has_msr_fpcr(const Bytes& code) {
  for (std::uint64_t offset = 0; code.holds(offset, 4); offset += 4) {
    if (aarch64::writes_fpcr(code.read<std::uint32_t>(offset))) return true;
  }
  return false;
}

/// Looks for `mov reg, [rip+x]`.
bool x86_64_loads(const Bytes& code, std::uint64_t address, const std::vector<std::uint64_t>& slots) {
  for (std::size_t at = code.text().find('\x8b'); code.holds(at, 6); at = code.text().find('\x8b', at + 1)) {
    if ((code.read<std::uint8_t>(at + 1) & 0xc7) != 0x05) continue;
    const std::uint64_t place = address + at + 6 + sign_extended(code.read<std::uint32_t>(at + 2), 32);
    if (std::binary_search(slots.begin(), slots.end(), place)) return true;
  }
  return false;
}

/// Looks for a literal ldr, or an ldr whose offset fits the page of any adrp before it.
bool aarch64_loads(const Bytes& code, std::uint64_t address, const std::vector<std::uint64_t>& slots) {
  const auto is_slot = [&](std::uint64_t place) { return std::binary_search(slots.begin(), slots.end(), place); };
  std::vector<std::uint64_t> pages;
  for (std::uint64_t at = 0; code.holds(at, 4); at += 4) {
    const auto word = code.read<std::uint32_t>(at);
    if (is_adrp(word)) {
      const std::uint64_t page = adrp_page(word, address + at);
      const auto next = std::lower_bound(slots.begin(), slots.end(), page);
      if (next != slots.end() && *next - page < 4096) add_once(pages, page);
    } else if (is_ldr(word)) {
      const auto fits = [&](std::uint64_t page) { return is_slot(page + ldr_offset(word)); };
      if (std::any_of(pages.begin(), pages.end(), fits)) return true;
    } else if (is_ldr_literal(word) && is_slot(address + at + (sign_extended(word >> 5, 19) * 4))) {
      return true;
    }
  }
  return false;
}

}  // namespace

Pattern writes_float_mode(Arch arch) {
  return [arch](const Bytes& code, std::uint64_t /*address*/) {
    return arch == Arch::x86_64 ? has_ldmxcsr(code.text()) : has_msr_fpcr(code);
  };
}

Pattern loads_slot(Arch arch, std::vector<std::uint64_t> slots) {
  return [arch, slots = std::move(slots)](const Bytes& code, std::uint64_t address) {
    return arch == Arch::x86_64 ? x86_64_loads(code, address, slots) : aarch64_loads(code, address, slots);
  };
}

bool Sieve::passes(std::uint64_t function, int depth, std::optional<std::uint64_t> size) {
  const Bytes rest = image_.memory().code_at(function);
  if (rest.empty()) return false;
  std::uint64_t length = std::min<std::uint64_t>(size.value_or(limits_.function_size), rest.size());
  if (const auto range = image_.function_around(function)) length = std::min(length, range->end - function);
  const Bytes code = rest.slice(0, length);
  return !code.empty() && (pattern_(code, function) || (depth > 0 && some_callee_passes(code, function, depth - 1)));
}

bool Sieve::some_callee_passes(const Bytes& code, std::uint64_t address, int depth) {
  const bool is_x86 = arch_ == Arch::x86_64;
  if (code.size() > limits_.bytes) return false;
  limits_.bytes -= code.size();
  for (std::uint64_t offset = 0; offset < code.size() && limits_.callees > 0; offset += is_x86 ? 1 : 4) {
    if (is_x86 && !starts_x86_64_call(code.text()[offset])) continue;
    const auto target = is_x86 ? x86_64_target(code, offset) : aarch64_target(code, offset);
    // What lies within `code` has been searched, but a stub there leads elsewhere.
    const bool leads_away = target && (*target >= code.size() || stub_slot(image_, arch_, address + *target) != 0);
    if (leads_away && callee_passes(address + *target, depth)) return true;
    if (is_x86 && callee_passes(callee_without_stub(code.from(offset), address + offset), depth)) return true;
  }
  return false;
}

bool Sieve::callee_passes(std::uint64_t target, int depth) {
  if (target == 0 || image_.memory().code_at(target).empty()) return false;
  Answer& answer = answers_[target];
  if (answer.passes || answer.depth >= depth) return answer.passes;
  answer.depth = depth;
  if (const std::uint64_t slot = stub_slot(image_, arch_, target); slot != 0) {
    target = image_.own_callee(slot);
  } else if (const auto range = image_.function_around(target); range && range->start != target) {
    return false;
  }
  if (target == 0 || limits_.callees == 0) return false;
  --limits_.callees;
  answer.passes = passes(target, depth);
  return answer.passes;
}

// With -fno-plt, as conda builds, a call reads its slot itself.
std::uint64_t Sieve::callee_without_stub(const Bytes& code, std::uint64_t address) const {
  const std::string_view bytes = code.text();
  if (bytes.size() < 6 || bytes[0] != '\xff' || (bytes[1] != '\x15' && bytes[1] != '\x25')) return 0;
  const std::uint64_t place = address + 6 + sign_extended(code.read<std::uint32_t>(2), 32);
  const Slot* slot = image_.memory().at(place).empty() ? nullptr : image_.slot_at(place);
  return slot != nullptr ? slot->own_address : 0;
}

Sieve sieve_for(const Object& object, std::span<const Name> symbols) {
  const std::unordered_set<std::string_view> wanted(symbols.begin(), symbols.end());
  std::vector<std::uint64_t> slots;
  for (const Slot& slot : object.image().slots()) {
    if (wanted.contains(slot.symbol)) slots.push_back(slot.address);
  }
  // A file that does not list its functions gives no end to stop at.
  const std::uint64_t size = object.image().function_around(0) ? 1U << 20 : 16U << 10;
  return {object, loads_slot(object.header().arch, std::move(slots)), {size, 20'000, 32U << 20}};
}

}  // namespace linkclash::binary::code
