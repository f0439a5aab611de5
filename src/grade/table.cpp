#include "linkclash/grade/table.hpp"

#include <algorithm>
#include <array>

namespace linkclash::grade {
namespace {

using check::Conflict;
using check::Reach;
using enum Severity;

constexpr std::optional<Severity> dropped;

// clang-format off
constexpr std::array<std::array<std::optional<Severity>, 4>, 3> table = {{
    //                 never    unknown  on use   at load
    /* none      */  {{dropped, note,    note,    note}},
    /* indicated */  {{note,    warning, warning, error}},
    /* proven    */  {{note,    warning, error,   error}},
}};
// clang-format on

}  // namespace

std::optional<Severity> severity_of(Conflict conflict, Reach reach, check::Excuse excuse, Severity ceiling) {
  const std::optional<Severity> cell = table.at(static_cast<std::size_t>(conflict)).at(static_cast<std::size_t>(reach));
  if (!cell) return dropped;
  // A load that its package survives, or that nothing asks for, harms nobody.
  return std::min(*cell, excuse == check::Excuse::none ? ceiling : note);
}

Confidence confidence_of(Conflict conflict, Reach reach, bool is_assumed) {
  if (is_assumed) return conflict == Conflict::proven && reach != Reach::unknown ? Confidence::medium : Confidence::low;
  return conflict == Conflict::indicated || reach == Reach::unknown ? Confidence::medium : Confidence::high;
}

std::string_view to_string(Conflict conflict) {
  return std::to_array<std::string_view>({"none", "indicated", "proven"}).at(static_cast<std::size_t>(conflict));
}

std::string_view to_string(Reach reach) {
  return std::to_array<std::string_view>({"never", "unknown", "on use", "at load"}).at(static_cast<std::size_t>(reach));
}

}  // namespace linkclash::grade
