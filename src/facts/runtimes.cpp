#include "linkclash/facts/runtimes.hpp"

#include <algorithm>

#include "linkclash/base/text.hpp"

namespace linkclash::facts {

bool has_own_rule(const Context& context, const ruleset::Library& library) {
  return has(context.rules.runtimes.libraries, library.name);
}

bool is_judged_elsewhere(const Context& context, Name symbol) {
  return context.rules.runtimes.openmp.is_call(symbol) || context.rules.runtimes.is_allocation(symbol);
}

bool is_c_library(const Context& context, const loader::File& file) {
  return std::ranges::any_of(context.rules.runtimes.system_heap.marks,
                             [&](Name mark) { return file.object->defines(mark); });
}

}  // namespace linkclash::facts
