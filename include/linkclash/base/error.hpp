// Internal. The one exception type for bad input.
#pragma once

#include <stdexcept>
#include <string>

#include "linkclash/base/text.hpp"

namespace linkclash {

/// Its message is one line for the user, and gives the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

/// A file that could not be read. The audit goes on, and reports it.
struct Problem {
  std::string path;  ///< As reports show it.
  std::string cause;
  bool loadable = true;  ///< Something can load it, so the audit is incomplete.
};

/// The system's words for an errno value.
std::string system_message(int code);

}  // namespace linkclash
