// The ways in which an evaluation ends early, as exceptions, and the budget that bounds it.
#pragma once

#include <cstdint>
#include <string>

#include "linkclash/base/text.hpp"

namespace linkclash::rehearsal {

struct Stop {
  enum class Kind : std::uint8_t {
    fault,       ///< The real process would go wrong here.
    suspicion,   ///< It may: an exception is thrown, and it is not known who catches it.
    unfollowed,  ///< What it does next is not known.
    exit,
  };

  Kind kind = Kind::unfollowed;
  std::string what;  ///< One clause.
  int status = 0;
};

template <typename... Parts>
[[noreturn]] void fault(const Parts&... parts) {
  throw Stop{Stop::Kind::fault, concat(parts...)};
}

template <typename... Parts>
[[noreturn]] void give_up(const Parts&... parts) {
  throw Stop{Stop::Kind::unfollowed, concat(parts...)};
}

/// Counts instructions, and other work at about its cost in instructions.
struct Budget {
  std::int64_t left = 0;
  std::int64_t floor = 0;  ///< What the current root must leave for the others.

  void spend(std::uint64_t steps) {
    left -= static_cast<std::int64_t>(std::min<std::uint64_t>(steps, std::max<std::int64_t>(left - floor, 0) + 1));
    if (left < floor) give_up("takes too many steps");
  }
};

}  // namespace linkclash::rehearsal
