// <string.h>, in the C locale. A fortified function is its plain one with a further argument.
#include <cstdlib>

#include "call.hpp"

namespace linkclash::rehearsal {
namespace {

Value quantity(std::uint64_t number) { return {.bits = number, .is_quantity = true}; }

Value copy_bytes(const Call& call) {
  if (call.number(2) == 0) return call[0];
  if (call[1].is_known() || call[1].is_garbage()) {
    call.memory().copy(call.known(0), call.known(1), call.number(2));
  } else {
    call.memory().fill(call.known(0), call.number(2), Value::anything());
  }
  return call[0];
}

/// Gives the address of the terminator.
Value copy_text(const Call& call, const Value& target) {
  const std::uint64_t length = call.text(1).size();
  call.memory().copy(target, call[1], length + 1);
  return add(target, {length});
}

Value copy_padded(const Call& call) {
  const std::uint64_t length = call.text(1, call.number(2)).size();
  call.memory().copy(call.known(0), call[1], length);
  call.memory().fill(add(call[0], {length}), call.number(2) - length, {});
  return call[0];
}

Value compare(const Call& call, std::uint64_t longest, bool stops_at_zero) {
  if (longest == 0) return {};
  const auto is_open = [&](std::size_t index) {
    return call.world.progress().open_arguments.contains(call[index].bits);
  };
  if (stops_at_zero && is_open(0)) call.settle_argument(call[0], call.text(1, longest));
  if (stops_at_zero && is_open(1)) call.settle_argument(call[1], call.text(0, longest));
  const bool folds = contains(call.name, "case");
  const auto letter = [&](std::size_t index, std::uint64_t at) {
    const int byte = call.byte(call.known(index), at);
    return folds && byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
  };
  for (std::uint64_t at = 0; at < longest; ++at) {
    const int left = letter(0, at);
    const int right = letter(1, at);
    if (left != right) return signed_value(left - right);
    if (left == 0 && stops_at_zero) break;
  }
  return {};
}

Value found_at(const Call& call, std::size_t position) {
  return position == std::string::npos ? Value() : add(call[0], {position});
}

Value find_byte(const Call& call) {
  for (std::uint64_t at = 0; at < call.number(2); ++at) {
    if (call.byte(call.known(0), at) == call.number(1, 1)) return add(call[0], {at});
  }
  return {};
}

Value find_letter(const Call& call) {
  const std::string text = call.text(0) + '\0';
  const auto letter = static_cast<char>(call.number(1, 1));
  return found_at(call, call.name.view() == "strchr" ? text.find(letter) : text.rfind(letter));
}

Value span(const Call& call) {
  const std::string text = call.text(0);
  const std::string letters = call.text(1);
  call.world.budget().spend(text.size() * letters.size() / 64);
  const bool of_those = call.name.view() == "strspn";
  return quantity(std::min(of_those ? text.find_first_not_of(letters) : text.find_first_of(letters), text.size()));
}

Value read_integer(const Call& call, int base, const Value& end) {
  // With an invalid base, the host's strtol need not set `rest`.
  if (base < 0 || base == 1 || base > 36) throw Unknowable();
  const std::string text = call.text(0);
  char* rest = nullptr;
  const std::uint64_t number = contains(call.name, "strtou") ? std::strtoull(text.c_str(), &rest, base)
                                                             : std::strtoll(text.c_str(), &rest, base);
  const auto length = static_cast<std::uint64_t>(rest - text.c_str());
  if (end.bits != 0) call.memory().store(end, 8, add(call[0], {length}));
  return quantity(number);
}

}  // namespace

void add_string_models(Models& models) {
  models.add("memcpy memmove __memcpy_chk __memmove_chk", copy_bytes);
  models.add("mempcpy", [](const Call& call) { return add(copy_bytes(call), call[2]); });
  models.add("memset __memset_chk", [](const Call& call) {
    if (call.number(2) != 0) call.memory().fill(call.known(0), call.number(2), call[1]);
    return call[0];
  });
  models.add("bzero __bzero explicit_bzero", [](const Call& call) {
    call.memory().fill(call.known(0), call.number(1), {});
    return Value::anything();
  });
  models.add("strcpy __strcpy_chk", [](const Call& call) { return copy_text(call, call.known(0)), call[0]; });
  models.add("stpcpy __stpcpy_chk", [](const Call& call) { return copy_text(call, call.known(0)); });
  models.add("strcat __strcat_chk",
             [](const Call& call) { return copy_text(call, add(call[0], {call.text(0).size()})), call[0]; });
  models.add("strncpy __strncpy_chk", copy_padded);
  models.add_pure("strdup __strdup", [](const Call& call) { return call.world.new_text(call.text(0)); });
  models.add_pure("strndup __strndup",
                  [](const Call& call) { return call.world.new_text(call.text(0, call.number(1))); });
  models.add_pure("strlen", [](const Call& call) { return quantity(call.text(0).size()); });
  models.add_pure("strnlen", [](const Call& call) { return quantity(call.text(0, call.number(1)).size()); });
  models.add_pure("strcmp strcasecmp", [](const Call& call) { return compare(call, UINT64_MAX, true); });
  models.add_pure("strncmp strncasecmp", [](const Call& call) { return compare(call, call.number(2), true); });
  models.add_pure("memcmp bcmp", [](const Call& call) { return compare(call, call.number(2), false); });
  models.add_pure("memchr", find_byte);
  models.add_pure("strchr strrchr", find_letter);
  models.add_pure("strspn strcspn", span);
  models.add_pure("strstr", [](const Call& call) { return found_at(call, call.text(0).find(call.text(1))); });
  models.add_pure("atoi atol atoll", [](const Call& call) { return read_integer(call, 10, {}); });
  models.add("strtol strtoll strtoul strtoull __isoc23_strtol* __isoc23_strtoul*",
             [](const Call& call) { return read_integer(call, static_cast<int>(call.number(2, 4)), call.known(1)); });
}

}  // namespace linkclash::rehearsal
