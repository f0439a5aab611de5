#include "linkclash/report/wording.hpp"

namespace linkclash::report {

std::string_view program_version() { return LINKCLASH_VERSION; }

}  // namespace linkclash::report
