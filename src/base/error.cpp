#include "linkclash/base/error.hpp"

#include <system_error>

namespace linkclash {

std::string system_message(int code) { return std::generic_category().message(code); }

}  // namespace linkclash
