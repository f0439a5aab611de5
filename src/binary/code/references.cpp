#include "linkclash/binary/references.hpp"

#include <array>

#include "../damage.hpp"
#include "encodings.hpp"
#include "linkclash/base/text.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::sign_extended;

constexpr std::uint64_t word = 8;
constexpr std::uint64_t longest_function = 4 << 20;

/// The bytes that can be a call, a jump, or a ModR/M byte for [rip+x].
constexpr auto may_lead_on = [] {
  std::array<bool, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) table[byte] = (byte & 0xfc) == 0xe8 || (byte & 0xc7) == 0x05;
  return table;
}();

bool starts_function(const Image& image, std::uint64_t address) {
  if (image.memory().code_at(address).empty()) return false;
  const auto range = image.function_around(address);
  return range && range->start == address;
}

class Search {
 public:
  explicit Search(const Object& object)
      : image_(object.image()),
        arch_(object.header().arch),
        has_fixed_addresses_(object.header().kind == ObjectKind::executable && image_.memory().at(0).empty()) {}

  References in_function(std::uint64_t address, std::uint64_t size) && {
    const Bytes rest = image_.memory().code_at(address);
    // Assembly often has no unwind entry.
    const std::uint64_t listed = image_.function_around(address).value_or(FunctionRange{0, UINT64_MAX}).end;
    const std::uint64_t end = size != 0 ? std::min(listed, address + size) : listed;
    const Bytes code = rest.slice(0, std::min<std::uint64_t>({end - address, rest.size(), longest_function}));
    body_ = {address, address + code.size()};
    if (arch_ == Arch::x86_64) {
      for (std::uint64_t at = 0; at < code.size(); ++at) {
        if (has_fixed_addresses_ || may_lead_on[static_cast<std::uint8_t>(code.text()[at])] ||
            (at > 0 && code.text()[at - 1] == '\x0f'))
          search_x86_64(code, at);
      }
    } else {
      for (std::uint64_t at = 0; code.holds(at, 4); at += 4) search_aarch64(code, at);
    }
    found_.bytes = code.size();
    found_.is_code = true;
    return std::move(found_);
  }

  References in_data(std::uint64_t address, std::uint64_t size) && {
    // A Python type object has this many empty fields in a row, and more to come after them.
    constexpr std::uint64_t longest_gap = 24 * word;
    constexpr std::uint64_t longest_table = 1 << 16;
    const std::uint64_t limit =
        std::min<std::uint64_t>(size != 0 ? size : longest_table, image_.memory().at(address).size());
    for (std::uint64_t gap = 0; found_.bytes + word <= limit && (size != 0 || gap < longest_gap);
         found_.bytes += word) {
      gap = load(address + found_.bytes, found_.addressed, found_.pointers) ? 0 : gap + word;
    }
    return std::move(found_);
  }

 private:
  /// Tries the byte as a call or jump (E8, E9, EB), a branch (0F 8x), an immediate (B8+r, C7), and a ModR/M byte for
  /// [rip+x] after lea (8D), an indirect call or jump (FF), or any load.
  void search_x86_64(const Bytes& code, std::uint64_t at) {
    const auto byte = static_cast<std::uint8_t>(code.text()[at]);
    if ((byte & 0xfc) == 0xe8) {
      if (const auto target = code::x86_64_target(code, at)) call(body_.start + *target, byte != 0xeb);
    }
    if (at == 0 || !code.holds(at, 5)) return;
    const auto before = static_cast<std::uint8_t>(code.text()[at - 1]);
    const bool is_relative = (byte & 0xc7) == 0x05;
    const bool is_branch = before == 0x0f && (byte & 0xf0) == 0x80;
    const bool is_immediate = has_fixed_addresses_ && ((byte & 0xf8) == 0xb8 || before == 0xc7);
    if (!is_relative && !is_branch && !is_immediate) return;
    const auto operand = code.read<std::uint32_t>(at + 1);
    const std::uint64_t place = body_.start + at + 5 + sign_extended(operand, 32);
    if (is_branch) call(place, false);
    if (is_immediate) take(operand);
    if (!is_relative) return;
    if (before == 0x8d) {
      take(place);
    } else if (before == 0xff && (byte == 0x15 || byte == 0x25)) {
      load(place, found_.called, found_.calls);
    } else {
      load(place, found_.addressed, found_.pointers);
    }
  }

  void search_aarch64(const Bytes& code, std::uint64_t at) {
    const auto instruction = code.read<std::uint32_t>(at);
    const std::uint64_t here = body_.start + at;
    const std::uint64_t page = pages_.at((instruction >> 5) & 31);
    if (const auto target = code::aarch64_target(code, at)) {
      call(body_.start + *target, true);
    } else if (code::is_adrp(instruction)) {
      pages_.at(instruction & 31) = code::adrp_page(instruction, here);
    } else if (code::is_adr(instruction)) {
      take(here + sign_extended((((instruction >> 5) & 0x7ffff) << 2) | ((instruction >> 29) & 3), 21));
    } else if (code::is_add(instruction) && page != 0) {
      take(page + ((instruction >> 10) & 0xfff));
    } else if (code::is_ldr(instruction) && page != 0) {
      load(page + code::ldr_offset(instruction), found_.addressed, found_.pointers);
    } else if (code::is_ldr_literal(instruction)) {
      load(here + (sign_extended(instruction >> 5, 19) * 4), found_.addressed, found_.pointers);
    }
  }

  /// With `may_be_unlisted`, a target that is no listed function counts too, since assembly has no unwind entries.
  /// It is false for short jumps and branches, which too many stray bytes look like.
  void call(std::uint64_t target, bool may_be_unlisted) {
    if (image_.memory().code_at(target).empty()) return;
    if (const std::uint64_t slot = may_be_unlisted ? code::stub_slot(image_, arch_, target) : 0; slot != 0) {
      load(slot, found_.called, found_.calls);
    } else if (target >= body_.start && target < body_.end) {
      return;
    } else if (starts_function(image_, target)) {
      found_.calls.push_back(target);
    } else if (may_be_unlisted) {
      found_.pointers.push_back(target);
    }
  }

  bool take(std::uint64_t address) {
    const bool is_table = address % word == 0 && image_.memory().code_at(address).empty();
    const bool leads_on = is_table ? !image_.memory().at(address).empty() : starts_function(image_, address);
    if (leads_on) found_.pointers.push_back(address);
    return leads_on;
  }

  /// Returns whether the word is a pointer.
  bool load(std::uint64_t place, std::vector<Name>& symbols, std::vector<std::uint64_t>& addresses) {
    if (place % word != 0 || image_.memory().at(place).empty()) return false;
    if (const Slot* slot = image_.slot_at(place)) {
      symbols.emplace_back(slot->symbol);
      return true;
    }
    const std::uint64_t target = image_.pointer_at(place);
    if (target == 0 || !starts_function(image_, target)) return target != 0 && take(target);
    addresses.push_back(target);
    return true;
  }

  const Image& image_;
  Arch arch_;
  bool has_fixed_addresses_;
  FunctionRange body_;
  std::array<std::uint64_t, 32> pages_{};  ///< What adrp last put in each register.
  References found_;
};

}  // namespace

bool has_references(const Object& object) {
  return code::Walker::can_walk(object) &&
         empty_if_damaged([&] { return object.image().function_around(0).has_value(); });
}

References references_of(const Object& object, std::uint64_t address, std::uint64_t size) {
  return empty_if_damaged([&] {
    const bool is_code = !object.image().memory().code_at(address).empty();
    return is_code ? Search(object).in_function(address, size) : Search(object).in_data(address, size);
  });
}

}  // namespace linkclash::binary
